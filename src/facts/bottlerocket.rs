//! The settings that Bottlerocket's Kubernetes variants accept.

use std::sync::LazyLock;

use serde::Deserialize;

pub static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/bottlerocket-settings.json")).expect("the built-in table is valid")
});

/// In `key`, `*` is a segment that the user names, and `[]` is an element of an array of tables.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Setting {
    pub key: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub values: Vec<String>,
    pub format: Option<String>,
    pub keys: Vec<String>,
    pub key_format: Option<String>,
    pub star: Option<String>,
    pub star_values: Vec<String>,
    pub required: bool,
    pub aliases: Vec<String>,
    pub variants: Option<String>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub kubelet_field: Option<String>,
    pub kubelet_flag: Option<String>,
    /// Seen in development code only.
    pub unconfirmed: bool,
}

impl Setting {
    /// The name under `settings.kubernetes`, if this is one plain key there.
    pub fn kubernetes_name(&self) -> Option<&str> {
        self.key.strip_prefix("settings.kubernetes.").filter(|name| !name.contains('.') && !self.unconfirmed)
    }
}

pub fn for_flag(name: &str) -> Option<&'static Setting> {
    let has_flag = |setting: &&Setting| setting.kubelet_flag.as_ref().is_some_and(|flag| flag[2..] == *name);
    SETTINGS.iter().filter(has_flag).find(|setting| setting.kubernetes_name().is_some())
}

pub fn for_field(field: &str) -> Option<&'static Setting> {
    let has_field = |setting: &&Setting| setting.kubelet_field.as_deref() == Some(field);
    let direct = SETTINGS.iter().filter(has_field).find(|setting| setting.kubernetes_name().is_some());
    direct.or_else(|| for_flag(super::kubelet::flag_for_field(field)?.name))
}

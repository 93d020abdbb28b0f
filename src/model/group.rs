//! A node group as the Terraform module takes it, and the cluster around it.

use indexmap::IndexMap;
use ipnet::IpNet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;

use super::kube::Taint;
use super::observation::Observation;
use super::opaque;
use super::platform::{AmiType, Platform, Release, Version};
use super::text::{Given, Origin, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Managed,
    SelfManaged,
}

impl Kind {
    pub fn name(self) -> &'static str {
        if self == Self::Managed { "managed" } else { "self-managed" }
    }

    /// The API's default for a managed group, and the module's for a self-managed one.
    pub fn default_instance_type(self) -> &'static str {
        if self == Self::Managed { "t3.medium" } else { "m6i.large" }
    }
}

/// The eras of the module that render different user data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Module {
    V17,
    /// Up to v20.8.2: the service CIDR is exported, if at all.
    V18,
    V20,
    #[default]
    V21,
}

/// The settings of the VPC CNI that decide how many pods get an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cni {
    /// Each address slot holds a /28 prefix.
    pub prefix_delegation: bool,
    /// Pods use other subnets, so the first interface serves none.
    pub custom_networking: bool,
    /// The CNI's MAX_ENI.
    pub max_enis: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Cluster {
    pub name: Text,
    pub endpoint: Text,
    pub certificate_authority: Text,
    pub service_cidr: Text,
    pub is_ipv6: bool,
    pub version: Option<Given<Version>>,
    pub vpc_cidrs: Vec<Text>,
    pub cni: Cni,
    /// Why the CNI settings cannot be known, where they cannot.
    pub cni_doubt: Option<String>,
    pub has_untainted_nodes: bool,
}

impl Default for Cluster {
    fn default() -> Self {
        let stand_in = |name| Text::new(opaque::stand_in(name), Origin::Module);
        Self {
            name: stand_in("cluster-name"),
            endpoint: stand_in("endpoint"),
            certificate_authority: stand_in("certificate-authority"),
            service_cidr: stand_in("service-cidr"),
            is_ipv6: false,
            version: None,
            vpc_cidrs: Vec::new(),
            cni: Cni::default(),
            cni_doubt: None,
            has_untainted_nodes: false,
        }
    }
}

impl Cluster {
    pub fn service_range(&self) -> Option<IpNet> {
        self.service_cidr.parse().ok()
    }

    pub fn vpc_ranges(&self) -> Vec<IpNet> {
        self.vpc_cidrs.iter().filter_map(|cidr| cidr.parse().ok()).collect()
    }

    pub fn ip_family(&self) -> &'static str {
        if self.is_ipv6 { "ipv6" } else { "ipv4" }
    }

    /// The address of the cluster's DNS service, or a stand-in for it.
    pub fn dns_address(&self) -> String {
        let unknown = || super::net::DNS_WITHOUT_CIDR.into();
        self.service_range().map_or_else(unknown, |cidr| super::net::cluster_dns(cidr).to_string())
    }

    /// IPv6 always uses prefixes.
    pub fn effective_cni(&self) -> Cni {
        Cni { prefix_delegation: self.cni.prefix_delegation || self.is_ipv6, ..self.cni }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Part {
    pub content: Text,
    pub content_type: Option<Text>,
    pub filename: Option<Text>,
    pub merge_type: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub path: String,
    pub source: String,
    pub kind: TemplateKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateKind {
    Users,
    /// Lowering wrote it, so an export has to deliver it.
    Supplied,
}

/// The inputs that user data is made from, under the module's names.
#[derive(Clone, Debug, Default)]
pub struct UserDataInputs {
    pub enable_bootstrap: bool,
    pub pre_bootstrap: Text,
    pub post_bootstrap: Text,
    pub extra_args: Text,
    pub additional_dns: Vec<Text>,
    pub template: Option<Template>,
    pub pre_nodeadm: Vec<Part>,
    pub post_nodeadm: Vec<Part>,
    /// Up to v20.8.2: the CIDR that the module exports as `SERVICE_IPV4_CIDR`.
    pub exported_cidr: Option<Text>,
    /// v17's `bootstrap_env`.
    pub bootstrap_env: Vec<(String, Text)>,
    /// v17's `kubelet_extra_args`.
    pub kubelet_args: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UserDataInput {
    PreBootstrap,
    PostBootstrap,
    ExtraArgs,
    AdditionalDns,
    Template,
    PreNodeadm,
    PostNodeadm,
    V17KubeletArgs,
    V17Environment,
}

impl UserDataInput {
    pub fn name(self, module: Module) -> &'static str {
        match self {
            Self::PreBootstrap if module == Module::V17 => "pre_userdata",
            Self::PreBootstrap => "pre_bootstrap_user_data",
            Self::PostBootstrap => "post_bootstrap_user_data",
            Self::ExtraArgs => "bootstrap_extra_args",
            Self::AdditionalDns => "additional_cluster_dns_ips",
            Self::Template => "user_data_template_path",
            Self::PreNodeadm => "cloudinit_pre_nodeadm",
            Self::PostNodeadm => "cloudinit_post_nodeadm",
            Self::V17KubeletArgs => "kubelet_extra_args",
            Self::V17Environment => "bootstrap_env",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub key: String,
    pub value: String,
    pub origin: Origin,
}

impl Label {
    pub fn pair(&self) -> Text {
        Text::new(format!("{}={}", self.key, self.value), self.origin.clone())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: Text,
    /// Its key in Terraform, which picks it even where its name is not known.
    pub key: Option<String>,
    pub module: Module,
    pub kind: Kind,
    pub cluster: Cluster,
    /// None where the choice is left to EKS, or to the user data.
    pub ami_type: Option<Given<AmiType>>,
    /// The format that the module writes. None where a template decides.
    pub format: Option<Platform>,
    pub ami_id: Option<Text>,
    pub ami_release: Option<Release>,
    pub instance_types: Vec<Text>,
    pub labels: Vec<Label>,
    pub taints: Vec<Given<Taint>>,
    pub has_launch_template: bool,
    pub user_data: UserDataInputs,
    /// Every other input of the module.
    pub inputs: IndexMap<String, Given<Json>>,
    /// Why nothing can be said of the node: an input that shapes it is not known.
    pub doubt: Option<Given<String>>,
    /// What was asked for and could not become an input.
    pub left_out: Vec<Observation>,
    /// Rules whose findings are accepted on purpose.
    pub allow: Vec<String>,
}

impl Group {
    /// The AMI id, if it reaches the instance.
    pub fn launched_ami_id(&self) -> Option<&Text> {
        self.ami_id.as_ref().filter(|_| self.has_launch_template)
    }

    /// Whether EKS adds its own bootstrap to the user data.
    pub fn eks_bootstraps(&self) -> bool {
        self.kind == Kind::Managed && self.launched_ami_id().is_none()
    }

    pub fn input(&self, name: &str) -> Option<&Given<Json>> {
        self.inputs.get(name).filter(|input| !input.value.is_null())
    }

    pub fn capacity_type(&self) -> &str {
        self.input("capacity_type").and_then(|input| input.value.as_str()).unwrap_or("ON_DEMAND")
    }

    /// The minimum, desired and maximum size, with the module's defaults. None for one that is not known.
    pub fn sizes(&self) -> [Option<i64>; 3] {
        [("min_size", 1), ("desired_size", 1), ("max_size", 3)]
            .map(|(name, default)| self.input(name).map_or(Some(default), |input| input.value.as_i64()))
    }

    /// Why this group cannot have the label. Only the API minds an empty value.
    pub fn label_fault(&self, label: &Label) -> Option<String> {
        let is_empty = self.kind == Kind::Managed && label.value.is_empty() && !opaque::is_whole(&label.key);
        let empty = || is_empty.then(|| format!("`{}` has an empty value, which the API does not take", label.key));
        super::kube::pair_fault(&label.key, &label.value).or_else(empty)
    }

    pub fn taint_texts(&self) -> Vec<Text> {
        let spelled = |taint: &Taint| taint.spelled(super::kube::Effect::for_kubelet).to_string();
        self.taints.iter().map(|taint| Text::new(spelled(&taint.value), taint.origin.clone())).collect()
    }
}

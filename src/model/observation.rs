//! What a stage saw go wrong. The rules turn observations into findings.

use serde::Serialize;

use super::group::UserDataInput;
use super::text::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Note => "i",
            Self::Warning => "!",
            Self::Error => "✗",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    BootstrapMissing,
    BootstrapFails,
    BootstrapTwice,
    BootstrapRemoved,
    ArgumentIgnored,
    CallSplit,
    NotExported,
    Overridden,
    PatchMissed,
    ScriptSyntax,
    NoShebang,
    NotFollowed,
    ProxyLate,
    InputIgnored,
    InputUnread(UserDataInput),
    WrongFormat,
    Untagged,
    BadMime,
    PartIgnored,
    BadNodeConfig,
    NodeConfigKeyDropped,
    BadExpression,
    BadToml,
    TomlUnsupported,
    SettingUnknown,
    SettingType,
    SettingValue,
    FlagUnknown,
    KubeletValue,
    ConfigKeyIgnored,
    BadLabel,
    RestrictedLabel,
    BadTaint,
    RegionDiffers,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Spot {
    #[default]
    Nowhere,
    /// A line of the merged text, and words on it that tell its authors apart.
    Line(usize, String),
    Source(Origin),
}

/// A change at the observation's spot that would mend it.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    Replace {
        from: String,
        to: String,
    },
    /// The keys under this repeated table header belong under the first one.
    JoinTable,
    Prepend(String),
    /// The MIME part needs this type.
    ContentType(&'static str),
    /// The variable needs the platform's own way of reaching the bootstrap.
    MoveToEnv {
        name: String,
        value: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub fault: Fault,
    pub message: String,
    pub spot: Spot,
    /// Lowers the rule's severity, where the effect is milder or rests on an assumption.
    pub at_most: Severity,
    pub remedy: Option<Remedy>,
}

impl Fault {
    pub fn seen(self, message: impl Into<String>) -> Observation {
        let message = message.into();
        Observation { fault: self, message, spot: Spot::Nowhere, at_most: Severity::Error, remedy: None }
    }
}

impl Observation {
    pub fn on(self, line: Option<usize>, needle: &str) -> Self {
        Self { spot: line.map_or(Spot::Nowhere, |line| Spot::Line(line, needle.into())), ..self }
    }

    pub fn from(self, origin: impl Into<Origin>) -> Self {
        Self { spot: Spot::Source(origin.into()), ..self }
    }

    pub fn at_most(self, severity: Severity) -> Self {
        Self { at_most: severity.min(self.at_most), ..self }
    }

    pub fn mended_by(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn replacing(self, from: &str, to: Option<impl Into<String>>) -> Self {
        Self { remedy: to.map(|to| Remedy::Replace { from: from.into(), to: to.into() }), ..self }
    }

    pub fn line(&self) -> Option<usize> {
        if let Spot::Line(line, _) = self.spot { Some(line) } else { None }
    }
}

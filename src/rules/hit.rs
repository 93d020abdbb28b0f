//! What a check found, before it has its rule.

use super::{Fix, Safety};
use crate::design::Edit;
use crate::model::observation::Severity;
use crate::model::text::Origin;

pub struct Hit {
    pub message: String,
    pub at_most: Severity,
    pub origin: Option<Origin>,
    /// Set where the boot met it, as opposed to a check of the inputs.
    pub merged_line: Option<usize>,
    pub fix: Option<Fix>,
}

impl Hit {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), at_most: Severity::Error, origin: None, merged_line: None, fix: None }
    }

    /// Points at the user's text, unless the hit points somewhere already.
    pub fn from(self, origin: Origin) -> Self {
        Self { origin: self.origin.or(Some(origin).filter(Origin::is_user)), ..self }
    }

    pub fn at_most(self, severity: Severity) -> Self {
        Self { at_most: severity.min(self.at_most), ..self }
    }

    pub fn fixed(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

impl Fix {
    pub(super) fn safe(title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> Self {
        Self { title: title.into(), safety: Safety::Safe, edits: edits.into() }
    }

    pub(super) fn offered(title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> Self {
        Self { safety: Safety::Offered, ..Self::safe(title, edits) }
    }
}

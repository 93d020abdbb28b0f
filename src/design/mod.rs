//! The design file: what is wanted of a node group.

mod document;
mod edit;
mod format;

pub use document::{Document, KeyLines, Layer, lookup};
pub use edit::{Edit, item_of};
pub use format::{Design, FORMAT, LocalDisks, MaxPods, Part, schema};

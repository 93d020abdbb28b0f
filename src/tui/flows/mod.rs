//! The designer's tasks, each a set of methods on the app.

mod commands;
mod fields;
mod findings;
mod opening;
mod output;
mod pasting;
mod recovery;
mod saving;
mod typing;

pub use output::Destination;

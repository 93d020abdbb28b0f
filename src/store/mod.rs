//! Everything that touches the disk.

pub mod drafts;
pub mod files;
pub mod input;
pub mod presets;
pub mod saving;
pub mod settings;
pub mod terraform;
pub mod themes;
pub mod walk;

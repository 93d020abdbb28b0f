//! Everything that touches the disk.

pub mod files;
pub mod input;
pub mod presets;
pub mod settings;
pub mod terraform;
pub mod walk;

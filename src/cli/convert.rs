//! `export`, `import`, `migrate` and `diff`.

use super::{Session, Status};
use crate::model::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _session: &Session) -> Result<Status> {
    match command {}
}

//! nodeplan shows what an Amazon EKS node will boot with, before it is launched.
//!
//! Programs use it through its command line and JSON, so this library has one item: [`run`].

mod boot;
mod cli;
mod convert;
mod design;
mod facts;
mod lower;
mod merge;
mod model;
mod plan;
mod render;
mod report;
mod rules;
mod store;
mod syntax;
mod terraform;
mod tui;

/// Runs nodeplan with the arguments of this process, as the `nodeplan` binary does.
pub fn run() -> std::process::ExitCode {
    tui::hold_clipboard_if_asked().unwrap_or_else(cli::run)
}

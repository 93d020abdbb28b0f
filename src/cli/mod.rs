//! The command line.

mod arguments;
mod check;
mod convert;
mod lookups;
mod output;
mod plans;

use std::process::ExitCode;

use clap::Parser;

use crate::model::error::{Error, Result};
use crate::model::words;
use crate::plan::{Overrides, Subject};
use crate::store::files;
use crate::store::input::Loader;
use crate::store::presets::Library;
use crate::store::settings::Settings;
use crate::store::terraform::Variables;
use arguments::{Arguments, Command, Common};

/// The parsers recurse, within limits that a main thread's stack would not hold on every system.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// `check` found a fault, or `diff` a difference.
    Found = 1,
    Unusable = 2,
}

/// What every command starts from.
struct Session {
    settings: Settings,
    loader: Loader,
    overrides: Overrides,
    group: Option<String>,
}

/// Runs nodeplan with the arguments of this process, as the `nodeplan` binary does.
pub fn run() -> ExitCode {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::syntax::shell::expects_panic() {
            report_panic(panic);
        }
    }));
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| dispatch(Arguments::parse()));
    let result = worker
        .map_err(Error::new)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    ExitCode::from(result.unwrap_or_else(|error| {
        output::tell(&format!("error: {error}"));
        Status::Unusable
    }) as u8)
}

fn dispatch(Arguments { command, input, common }: Arguments) -> Result<Status> {
    let session = Session::new(common)?;
    match command {
        None => designer(input, session),
        Some(Command::Render(options)) => plans::render(&options, &session),
        Some(Command::Explain { input, format }) => plans::explain(&input, format, &session),
        Some(Command::Check(options)) => check::run(&options, &session),
        Some(Command::Fix { design, diff }) => plans::fix(&design, diff, &session),
        Some(Command::Lookup(command)) => lookups::run(command, &session),
        Some(Command::Convert(command)) => convert::run(command, &session),
    }
}

fn designer(input: Option<String>, session: Session) -> Result<Status> {
    use std::io::IsTerminal;
    let subjects = input.map(|input| session.subjects(&input)).transpose()?.unwrap_or_default();
    if !std::io::stdout().is_terminal() {
        return Err(Error::new(
            "the designer needs a terminal. Without one, use `nodeplan explain`, `render` or `check`; `nodeplan --help` lists the commands.",
        ));
    }
    crate::tui::run(subjects, session.overrides, session.loader, session.settings).map(|()| Status::Fine)
}

impl Session {
    fn new(common: Common) -> Result<Self> {
        let settings = Settings::load()?;
        if let Some(path) = instance_table().filter(|path| path.exists()) {
            crate::facts::instances::add(files::read_text(&path)?)
                .map_err(|error| error.in_file(files::shown(&path)))?;
        }
        let library = Library { trusts_templates: common.trust_templates, ..Library::discover(&settings) };
        let overrides = Overrides {
            ami_type: common.ami_type,
            ami_release: common.ami_release,
            version: common.kubernetes_version,
            instance_types: common.instance_type,
            service_cidr: common.service_cidr,
            vpc_cidrs: common.vpc_cidr,
            prefix_delegation: common.prefix_delegation,
            custom_networking: common.custom_networking,
            is_managed: common.managed,
            allow: common.allow,
        };
        let variables = Variables { values: common.var, files: common.var_file };
        Ok(Self { settings, loader: Loader { library, variables }, overrides, group: common.group })
    }

    fn name_of(subject: &Subject) -> String {
        subject.group(&Overrides::default()).name.to_string()
    }

    fn is_chosen(&self, subject: &Subject) -> bool {
        self.group.as_ref().is_none_or(|wanted| {
            let group = subject.group(&Overrides::default());
            group.name.as_str() == wanted || group.key.as_ref() == Some(wanted)
        })
    }

    /// The input's groups, or the one that `--group` names. Never none.
    fn subjects(&self, input: &str) -> Result<Vec<Subject>> {
        let all = self.loader.load(input)?;
        let cause = match &self.group {
            Some(wanted) if !all.is_empty() => {
                format!("it has no group `{wanted}`, only {}", words::list(all.iter().map(Self::name_of)))
            }
            _ => "it has no node group of terraform-aws-modules/eks".into(),
        };
        let chosen: Vec<Subject> = all.into_iter().filter(|subject| self.is_chosen(subject)).collect();
        if chosen.is_empty() { Err(Error::new(cause).in_file(input)) } else { Ok(chosen) }
    }

    /// For a command that works on one group.
    fn subject(&self, input: &str) -> Result<Subject> {
        let mut subjects = self.subjects(input)?;
        if subjects.len() > 1 {
            let names = words::list(subjects.iter().map(Self::name_of));
            let cause = match self.group {
                Some(_) => format!(
                    "several groups have that name; name the file of one: {}",
                    words::list(subjects.iter().map(|it| &it.file))
                ),
                None => format!("it has several groups; choose one with --group: {names}"),
            };
            return Err(Error::new(cause).in_file(input));
        }
        Ok(subjects.remove(0))
    }
}

/// The user's additions to the instance table.
fn instance_table() -> Option<std::path::PathBuf> {
    files::config_folder().map(|folder| folder.join("instance-types.csv"))
}

//! Terraform: calls of terraform-aws-modules/eks, read as groups with their mistakes intact.

mod call;
mod cluster;
mod group;
mod ignored;
mod inputs;
mod notes;
mod release;
mod scope;
mod user_data;
mod v17;

use std::sync::Arc;

use crate::model::error::Result;
use crate::model::group::{Cluster, Group, Kind};
use crate::model::kube::Effect;
use crate::model::observation::{Fault, Severity};
use crate::model::platform::Platform;
use crate::model::text::Text;
use crate::syntax::hcl::{ReadFile, Source, Value};
use call::Call;
use inputs::Inputs;
use release::Entry;
use scope::Scope;

/// The files of one folder.
#[derive(Default)]
pub struct Configuration {
    pub sources: Vec<Source>,
    /// A later one wins. One that cannot be read matters only if the module is called.
    pub variable_files: Vec<Result<Source>>,
    /// Each as `name=value`. These beat the files.
    pub assignments: Vec<String>,
}

pub struct Found {
    /// The file that calls the module.
    pub file: Arc<str>,
    pub group: Group,
}

/// The groups of the files that `is_wanted` picks. The others only lend their values.
pub fn groups(
    mut configuration: Configuration,
    read_file: ReadFile,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Found>> {
    let mut files = Vec::new();
    for source in &mut configuration.sources {
        match source.body() {
            Ok(body) => files.push((&*source, body)),
            Err(error) if is_wanted(&source.path) => return Err(error),
            // What it would have defined shows as unknown.
            Err(_) => {}
        }
    }
    let mut scope = Scope::new(&files, read_file);
    if !scope.modules.iter().any(|block| is_wanted(&block.source.path) && release::identify(block, read_file).is_some())
    {
        return Ok(Vec::new());
    }
    let undeclared = scope.assign(configuration.variable_files, &configuration.assignments)?;
    let mut found = Vec::new();
    for block in scope.modules.iter().filter(|block| is_wanted(&block.source.path)) {
        for call in Call::instances(&scope, block)? {
            let mut groups = groups_of(&call)?;
            notes::apply(&call, &mut groups)?;
            found.extend(groups.into_iter().map(|(_, group)| Found { file: block.source.path.clone(), group }));
        }
    }
    if let Some(first) = found.first_mut() {
        let unused =
            |name| Fault::InputIgnored.seen(format!("`--var {name}` does nothing here: no such variable is declared."));
        first.group.left_out.extend(undeclared.iter().map(|name| unused(name).at_most(Severity::Note)));
    }
    Ok(found)
}

/// Each group, with the inputs that it is made from.
fn groups_of(call: &Call) -> Result<Vec<(Inputs, Group)>> {
    let mut cluster = cluster::read(call)?;
    let Entry::Group(kind) = call.entry else { return groups_of_root(call, &cluster) };
    // The cluster's other groups are out of sight.
    cluster.has_untainted_nodes = true;
    let inputs = call.as_inputs()?;
    let group = group::read(call, kind, Text::new(call.block.name, inputs.origin.clone()), &inputs, cluster)?;
    Ok(group.map(|group| (inputs, group)).into_iter().collect())
}

fn groups_of_root(call: &Call, cluster: &Cluster) -> Result<Vec<(Inputs, Group)>> {
    let mut groups = Vec::new();
    for collection in call.release.collections() {
        let Some(all) = call.get(collection.name)? else { continue };
        let defaults = call.get(collection.defaults)?;
        let members =
            if all.is_unknown() { vec![(Value::string(collection.name, &all.origin), all)] } else { all.pairs()? };
        for (key, own) in members.into_iter().filter(|(_, own)| !own.is_null()) {
            let mut inputs = Inputs::layered(defaults.as_ref(), &own)?;
            if call.release.major == 17 {
                inputs = v17::translate(call, collection, inputs, defaults.as_ref())?;
            }
            let group = group::read(call, collection.kind, key.text()?, &inputs, cluster.clone())?;
            groups.extend(group.map(|group| (inputs, group)));
        }
    }
    let hosts: Vec<bool> = groups.iter().map(|(_, group)| may_run_coredns(group)).collect();
    let total = hosts.iter().filter(|is_host| **is_host).count();
    for ((_, group), is_host) in groups.iter_mut().zip(hosts) {
        group.cluster.has_untainted_nodes |= total > usize::from(is_host);
    }
    if let Some((_, first)) = groups.first_mut() {
        first.left_out.extend(ignored::of_root(call));
    }
    Ok(groups)
}

/// A self-managed group's taints are in its user data, so it gets the benefit of the doubt.
fn may_run_coredns(group: &Group) -> bool {
    const TOLERATED: [&str; 2] = ["CriticalAddonsOnly", "node-role.kubernetes.io/control-plane"];
    let blocks = |key: &str, effect: &str| {
        matches!(Effect::parse(effect), Some(Effect::NoSchedule | Effect::NoExecute)) && !TOLERATED.contains(&key)
    };
    let platform = group.ami_type.as_ref().and_then(|given| given.value.platform()).or(group.format);
    platform != Some(Platform::Windows)
        && (group.kind == Kind::SelfManaged
            || !group.taints.iter().any(|taint| blocks(&taint.value.key, &taint.value.effect)))
}

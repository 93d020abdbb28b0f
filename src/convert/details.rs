//! What raw user data tells of its cluster and its group.

use regex::Regex;

use super::script;
use crate::model::group::{Cluster, Group, Kind};
use crate::model::opaque;
use crate::model::text::{Given, Origin, Text};
use crate::plan::Plan;

/// The first literal value that one of `names` is given, in any of the languages of user data.
fn value_of(text: &str, names: &str) -> Option<Text> {
    let pattern = Regex::new(&format!(
        r#"(?m)^[^#\n]*?(?:^|[\s"'])(?:{names})["']?(?:[ \t]*[:=][ \t]*|[ \t]+)["']?([\w‹][^\s"'`;]*)"#
    ))
    .ok()?;
    pattern.captures(text).map(|found| Text::new(&found[1], Origin::Module))
}

pub fn fill(group: &mut Group, plan: &Plan) {
    let (text, absent) = (plan.launch_template.as_str(), Cluster::default());
    let in_node_config = || {
        Regex::new(r#"(?m)^\s+cluster:\s*\n(?:\s+.*\n)*?\s+name:\s*["']?([^\s"']+)"#)
            .ok()?
            .captures(text)
            .map(|found| found[1].to_string())
    };
    let name = script::cluster_name(text).or_else(in_node_config).map(|name| Text::new(name, Origin::Module));
    let cluster = &mut group.cluster;
    cluster.name = name.or_else(|| value_of(text, "cluster-name|-EKSClusterName|CLUSTER_NAME")).unwrap_or(absent.name);
    let endpoint =
        "API_SERVER_URL|APISERVER_ENDPOINT|--apiserver-endpoint|apiServerEndpoint|api-server|-APIServerEndpoint";
    cluster.endpoint = value_of(text, endpoint).unwrap_or(absent.endpoint);
    let authority = "B64_CLUSTER_CA|--b64-cluster-ca|certificateAuthority|cluster-certificate|-Base64ClusterCA";
    cluster.certificate_authority = value_of(text, authority).unwrap_or(absent.certificate_authority);
    if cluster.service_cidr == absent.service_cidr {
        let cidr = value_of(text, "SERVICE_IPV[46]_CIDR|--service-ipv[46]-cidr|cidr|-ServiceCIDR");
        cluster.service_cidr = cidr.filter(|cidr| cidr.contains('/')).unwrap_or(absent.service_cidr);
    }
    // Only EKS gives a node these labels.
    let label = |key: &str| plan.nodes.first()?.labels.value()?.get(key);
    if let Some(name) = label("eks.amazonaws.com/nodegroup") {
        (group.kind, group.name) =
            (Kind::Managed, Text::new(opaque::replace(name, |_| String::new()).trim_end_matches('-'), Origin::Module));
    }
    if let Some(capacity) =
        label("eks.amazonaws.com/capacityType").filter(|it| group.kind == Kind::Managed && *it != "ON_DEMAND")
    {
        group.inputs.insert("capacity_type".into(), Given { value: capacity.as_str().into(), origin: Origin::Module });
    }
}

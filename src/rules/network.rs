//! DNS, CIDRs and the cluster's details.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Context, Fix, Hit, Rule, designs};
use crate::boot::Author;
use crate::design::Edit;
use crate::facts::instances::Hypervisor;
use crate::facts::schema;
use crate::model::observation::Severity::{Error, Note, Warning};
use crate::model::platform::Platform;
use crate::model::{net, opaque, words};

pub const RULES: &[Rule] = &[
    Rule {
        id: "dns-mismatch",
        severity: Error,
        summary: "The node guesses or derives a DNS address that is not the cluster's",
        explanation: "A node that is told no service CIDR guesses one of two addresses from the VPC's ranges. The node \
            joins and looks healthy, but its pods resolve no names. AL2 releases before v20250610 ignore the option \
            that the module passes, and the module passes Windows none.",
        examples: designs(
            "node.kind = 'self-managed'\nnode.ami_type = 'AL2_x86_64'\nnode.ami_release = 'v20240424'\ncluster.service_cidr = '10.100.0.0/16'\ncluster.vpc_cidrs = ['10.0.0.0/16']",
            "node.kind = 'self-managed'\nnode.ami_type = 'AL2_x86_64'\nnode.ami_release = 'v20240424'\ncluster.service_cidr = '10.100.0.0/16'\ncluster.vpc_cidrs = ['10.0.0.0/16']\nuser_data.env.SERVICE_IPV4_CIDR = '10.100.0.0/16'",
        ),
        source: "amazon-eks-ami, bootstrap.sh; the EKS user guide on Windows AMIs",
        check: dns_mismatch,
    },
    Rule {
        id: "dns-outside-service-cidr",
        severity: Warning,
        summary: "A chosen DNS address is neither in the service CIDR nor link-local",
        explanation: "Cluster DNS is a service, so its address is in the service CIDR. A cache on the node uses a \
            link-local address. Any other address is usually left over from another cluster.",
        examples: designs(
            "cluster.service_cidr = '172.20.0.0/16'\nkubelet.cluster_dns = ['10.100.0.10']",
            "cluster.service_cidr = '172.20.0.0/16'\nkubelet.cluster_dns = ['169.254.20.10']",
        ),
        source: "The kubelet's clusterDNS setting",
        check: dns_outside,
    },
    Rule {
        id: "service-cidr-invalid",
        severity: Error,
        summary: "The service CIDR is unparsable, has host bits, or is outside EKS's ranges and sizes",
        explanation: "EKS takes a /12 to /24 inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16, and assigns IPv6 ranges from fc00::/7.",
        examples: designs("cluster.service_cidr = '172.20.0.5/16'", "cluster.service_cidr = '172.20.0.0/16'"),
        source: "The EKS API, CreateCluster",
        check: service_cidr,
    },
    Rule {
        id: "vpc-cidr-invalid",
        severity: Error,
        summary: "A VPC range is not a CIDR",
        explanation: "The VPC's ranges decide what a node guesses for DNS, and whether the service CIDR overlaps them.",
        examples: designs("cluster.vpc_cidrs = ['10.0.0.0']", "cluster.vpc_cidrs = ['10.0.0.0/16']"),
        source: "The EC2 API, CreateVpc",
        check: |cx| {
            let bad = cx
                .group
                .cluster
                .vpc_cidrs
                .iter()
                .filter(|cidr| cidr.parse::<IpNet>().is_err() && !opaque::contains(cidr));
            bad.map(|cidr| {
                Hit::new(format!("`{cidr}` is not a CIDR. Write one such as 10.0.0.0/16.")).from(cidr.origin())
            })
            .collect()
        },
    },
    Rule {
        id: "cidr-overlap",
        severity: Error,
        summary: "The service CIDR overlaps the VPC",
        explanation: "EKS refuses a service range that overlaps any range of the VPC.",
        examples: designs(
            "cluster.service_cidr = '10.0.128.0/20'\ncluster.vpc_cidrs = ['10.0.0.0/16']",
            "cluster.service_cidr = '10.100.0.0/16'\ncluster.vpc_cidrs = ['10.0.0.0/16']",
        ),
        source: "The EKS API, CreateCluster",
        check: |cx| {
            let Some(service) = cx.around.service_cidr else { return Vec::new() };
            let hit = |vpc| {
                Hit::new(format!(
                    "The service CIDR {service} overlaps the VPC's {vpc}, which EKS refuses. Choose a range outside the VPC."
                ))
            };
            let overlapping = cx.around.vpc_cidrs.iter().find(|vpc| net::overlap(service, **vpc));
            overlapping.map(|vpc| hit(vpc).from(cx.group.cluster.service_cidr.origin())).into_iter().collect()
        },
    },
    Rule {
        id: "ipv6-unsupported",
        severity: Error,
        summary: "IPv6 is used with Windows, a Xen type or custom networking",
        explanation: "IPv6 pods get their addresses from prefixes, which need Linux on Nitro or bare metal, and exclude custom networking.",
        examples: designs(
            "cluster.service_cidr = 'fd12:3456:789a::/108'\nnode.instance_types = ['m4.large']",
            "cluster.service_cidr = 'fd12:3456:789a::/108'\nnode.instance_types = ['m5.large']",
        ),
        source: "The EKS user guide on IPv6",
        check: ipv6_unsupported,
    },
    Rule {
        id: "cluster-details-missing",
        severity: Note,
        summary: "A placeholder stands in a design's user data",
        explanation: "A node that bootstraps itself needs the cluster's name, endpoint, CA and service CIDR. Terraform \
            fills them in, so an export needs none. User data that is pasted into a launch template does.",
        examples: designs(
            "node.kind = 'self-managed'",
            "node.kind = 'self-managed'\n[cluster]\nname = 'demo'\nendpoint = 'https://example.eks.amazonaws.com'\ncertificate_authority = 'Q0E='\nservice_cidr = '172.20.0.0/16'",
        ),
        source: "terraform-aws-eks, modules/_user_data",
        check: details_missing,
    },
    Rule {
        id: "cluster-details-invalid",
        severity: Error,
        summary: "The endpoint is no https URL, or the CA is not base64",
        explanation: "Both are given exactly as `aws eks describe-cluster` prints them. A decoded certificate, or a host with no scheme, stops the node from joining.",
        examples: designs(
            "cluster.endpoint = 'example.eks.amazonaws.com'",
            "cluster.endpoint = 'https://example.eks.amazonaws.com'",
        ),
        source: "The EKS API, DescribeCluster",
        check: details_invalid,
    },
];

fn dns_mismatch(cx: &Context) -> Vec<Hit> {
    let (answer, cluster) = (&cx.nodes[0].cluster_dns, &cx.group.cluster);
    let (Some(addresses), Some(cidr), (author, line)) = (answer.value(), cx.around.service_cidr, answer.setter) else {
        return Vec::new();
    };
    let right = net::cluster_dns(cidr);
    if author == Author::User || cidr != cidr.trunc() || addresses.iter().any(|address| address.parse() == Ok(right)) {
        return Vec::new();
    }
    let (advice, edit) = match cx.around.platform {
        Platform::Windows => {
            let own = cx.document().map_or("", |document| &document.design.user_data.bootstrap_extra_args);
            let range = if own.to_lowercase().contains("-servicecidr") {
                String::new()
            } else {
                format!("-ServiceCIDR {cidr} ")
            };
            let parameters = format!("{range}-DNSClusterIP {right}");
            (
                format!("Pass {parameters}"),
                Some(Edit::set("user_data.bootstrap_extra_args", format!("{parameters} {own}").trim_end())),
            )
        }
        Platform::Al2 if author == Author::Ami && !cluster.is_ipv6 => (
            format!("Export SERVICE_IPV4_CIDR={cidr} before the bootstrap"),
            Some(Edit::set("user_data.env.SERVICE_IPV4_CIDR", cidr.to_string())),
        ),
        _ => (format!("Give the node the service CIDR {cidr}"), None),
    };
    let message = format!(
        "Pods will ask {} for DNS, but the cluster's DNS is {right}, so they resolve no names. {advice}.",
        words::list(addresses)
    );
    let mut hit = cx.hit_on(line, "cidr", message);
    if cluster.service_cidr.origin().is_user() && cx.around.platform != Platform::Al2023 {
        hit.origin = Some(cluster.service_cidr.origin());
    }
    vec![hit.fixed(edit.map(|edit| Fix::safe("pass the service CIDR to the node", [edit])))]
}

fn dns_outside(cx: &Context) -> Vec<Hit> {
    let answer = &cx.nodes[0].cluster_dns;
    let (Some(addresses), (Author::User, line)) = (answer.value(), answer.setter) else { return Vec::new() };
    let hit = |address: &String| {
        let message = match (address.parse::<IpAddr>(), cx.around.service_cidr) {
            (Err(_), _) => {
                format!("`{address}` is no IP address, so the kubelet gives pods no such DNS server. Write an address.")
            }
            (Ok(IpAddr::V4(ip)), _) if ip.is_link_local() => return None,
            (Ok(IpAddr::V6(ip)), _) if ip.is_unicast_link_local() => return None,
            (Ok(ip), Some(cidr)) if !cidr.contains(&ip) => {
                format!(
                    "Pods will ask {ip} for DNS, which is outside the service CIDR {cidr}. The cluster's DNS is {}.",
                    net::cluster_dns(cidr)
                )
            }
            _ => return None,
        };
        Some(cx.hit_on(line, address, message))
    };
    addresses.iter().filter_map(hit).collect()
}

fn service_cidr(cx: &Context) -> Vec<Hit> {
    let written = &cx.group.cluster.service_cidr;
    let is_private = |cidr: IpNet| {
        ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]
            .iter()
            .flat_map(|range| range.parse::<IpNet>())
            .any(|range| range.contains(&cidr))
    };
    let hit = match cx.around.service_cidr {
        _ if opaque::contains(written) => return Vec::new(),
        None => {
            Hit::new(format!("`{written}` is not a CIDR. Write the cluster's service range, such as 172.20.0.0/16."))
        }
        Some(cidr) if cidr != cidr.trunc() => {
            Hit::new(format!("{cidr} has host bits set, which EKS refuses. Write {}.", cidr.trunc())).fixed(Fix::safe(
                format!("write {}", cidr.trunc()),
                [Edit::set("cluster.service_cidr", cidr.trunc().to_string())],
            ))
        }
        Some(cidr) if !is_private(cidr) => Hit::new(format!(
            "EKS refuses {cidr}. Use a range inside 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16 or fc00::/7."
        )),
        Some(IpNet::V4(cidr)) if !(12..=24).contains(&cidr.prefix_len()) => {
            Hit::new(format!("EKS refuses {cidr}. Use a size from /12 to /24."))
        }
        Some(_) => return Vec::new(),
    };
    vec![hit.from(written.origin())]
}

fn ipv6_unsupported(cx: &Context) -> Vec<Hit> {
    let cluster = &cx.group.cluster;
    let xen = cx.instances().filter(|(_, instance)| instance.hypervisor == Some(Hypervisor::Xen));
    let xen = xen.map(|(name, _)| {
        Hit::new(format!("{name} is not a Nitro type, so its pods get no IPv6 addresses. Use a Nitro type."))
            .from(name.origin())
    });
    let conflicts = [
        (cx.around.platform == Platform::Windows, "Windows nodes do not support IPv6. Use an IPv4 cluster, or Linux."),
        (cluster.cni.custom_networking, "Custom networking does not work in an IPv6 cluster. Turn it off."),
    ];
    let conflicts = conflicts
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, message)| Hit::new(message).from(cluster.service_cidr.origin()));
    conflicts.chain(xen).filter(|_| cluster.is_ipv6).collect()
}

fn details_missing(cx: &Context) -> Vec<Hit> {
    let cluster = &cx.group.cluster;
    let details = [&cluster.name, &cluster.endpoint, &cluster.certificate_authority, &cluster.service_cidr];
    let pieces = cx.launch_template.pieces_in(0..cx.launch_template.len());
    let used: Vec<_> = pieces.filter(|(piece, _)| opaque::contains(piece)).map(|(_, origin)| origin).collect();
    let missing: Vec<_> =
        details.into_iter().filter(|detail| opaque::contains(detail) && used.contains(&&detail.origin())).collect();
    let message = format!(
        "The user data holds {} in place of real values. Fill them in under [cluster], or export to Terraform, which supplies them.",
        words::list(&missing)
    );
    missing
        .first()
        .filter(|_| cx.document().is_some())
        .map(|first| Hit::new(message).from(first.origin()))
        .into_iter()
        .collect()
}

fn details_invalid(cx: &Context) -> Vec<Hit> {
    let (endpoint, authority) = (&cx.group.cluster.endpoint, &cx.group.cluster.certificate_authority);
    let is_host =
        |host: &str| !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:/[]".contains(c));
    let mut hits = Vec::new();
    if !opaque::contains(endpoint) && !endpoint.strip_prefix("https://").is_some_and(is_host) {
        let fix = (is_host(endpoint) && !endpoint.contains("://"))
            .then(|| Fix::safe("add https://", [Edit::set("cluster.endpoint", format!("https://{endpoint}"))]));
        let message = format!(
            "The endpoint `{}` is no https URL, so the node cannot reach the cluster. Give it as describe-cluster prints it.",
            words::excerpt(endpoint)
        );
        hits.push(Hit::new(message).from(endpoint.origin()).fixed(fix));
    }
    if !opaque::contains(authority) && (!schema::is_base64(authority) || authority.contains('\n')) {
        let message = "The certificate authority is not one line of base64, so the node cannot trust the cluster. Give it as describe-cluster prints it.";
        hits.push(Hit::new(message).from(authority.origin()));
    }
    hits
}

//! One node group to plan, from a design, from Terraform or from user data.

use std::cell::OnceCell;

use ipnet::IpNet;

use crate::design::{Document, KeyLines};
use crate::lower::lower;
use crate::model::error::Result;
use crate::model::group::{Group, Kind, Template};
use crate::model::platform::{AmiType, Release, Version};
use crate::model::text::{Given, Origin, Text};
use crate::syntax::encoding;

#[derive(Clone, Debug)]
pub struct Subject {
    /// As the user named it.
    pub file: String,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub enum Source {
    Design { document: Box<Document>, template: Option<Template> },
    Terraform(Box<Group>),
    UserData(UserData),
}

#[derive(Clone, Debug)]
pub struct UserData {
    pub text: Text,
    /// Its bytes in a launch template: after base64 is undone, and before gzip is.
    pub size: usize,
    /// It began with a byte order mark, which the text lacks.
    pub had_mark: bool,
}

impl UserData {
    /// Takes plain text, base64 or gzip, or base64 of gzip.
    pub fn decode(file: &str, bytes: &[u8]) -> Result<Self> {
        let decode = || {
            let saved = encoding::text(bytes);
            let unwrapped =
                saved.as_ref().ok().and_then(|text| encoding::from_base64(text.trim().trim_matches('"').as_bytes()));
            let bytes = unwrapped
                .filter(|inner| encoding::is_gzip(inner) || encoding::text(inner).is_ok())
                .unwrap_or_else(|| bytes.to_vec());
            let is_packed = encoding::is_gzip(&bytes);
            let expanded = encoding::expand(bytes.clone())?;
            let text = encoding::text(&expanded)?;
            let size = if is_packed { bytes.len() } else { text.len() };
            Ok(Self {
                size,
                had_mark: text.as_bytes() != expanded,
                text: Text::block(&text, Origin::File(file.into(), 1)),
            })
        };
        decode().map_err(|error: crate::model::error::Error| error.in_file(file))
    }
}

/// Surroundings that the command line gives, or changes.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub ami_type: Option<AmiType>,
    pub ami_release: Option<Release>,
    pub version: Option<Version>,
    pub instance_types: Vec<String>,
    pub service_cidr: Option<IpNet>,
    pub vpc_cidrs: Vec<IpNet>,
    pub prefix_delegation: bool,
    pub custom_networking: bool,
    /// Raw user data has yet to be merged by EKS.
    pub is_managed: bool,
    pub allow: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

impl Subject {
    pub fn of_design(document: Document, template: Option<Template>) -> Self {
        Self { file: document.own.path.clone(), source: Source::Design { document: Box::new(document), template } }
    }

    pub fn document(&self) -> Option<&Document> {
        if let Source::Design { document, .. } = &self.source { Some(document) } else { None }
    }

    /// The file's name, where that could name a node group.
    fn stem(&self) -> &str {
        let stem =
            self.file.rsplit(['/', '\\', ':']).next().and_then(|name| name.split('.').next()).unwrap_or_default();
        if crate::model::kube::pair_fault(stem, "").is_none() { stem } else { "nodes" }
    }

    pub fn group(&self, overrides: &Overrides) -> Group {
        match &self.source {
            Source::Design { document, template } => {
                // Lowering depends on all of these, so they change the design and not its result.
                let mut design = document.design.clone();
                let strings = |cidrs: &[IpNet]| cidrs.iter().map(IpNet::to_string).collect::<Vec<_>>();
                design.node.ami_type = overrides.ami_type.or(design.node.ami_type);
                design.cluster.service_cidr =
                    strings(overrides.service_cidr.as_slice()).pop().or(design.cluster.service_cidr);
                design.cni.prefix_delegation |= overrides.prefix_delegation;
                design.cni.custom_networking |= overrides.custom_networking;
                if !overrides.instance_types.is_empty() {
                    design.node.instance_types.clone_from(&overrides.instance_types);
                }
                overrides.applied_to(lower(&design, self.stem(), template.clone()))
            }
            Source::Terraform(group) => overrides.applied_to(Group::clone(group)),
            Source::UserData(_) => overrides.applied_to(Group {
                name: Text::new(self.stem(), Origin::Module),
                kind: if overrides.is_managed { Kind::Managed } else { Kind::SelfManaged },
                has_launch_template: true,
                ..Group::default()
            }),
        }
    }

    pub fn locator(&self) -> Locator<'_> {
        let layers = self.document().map_or(0, |document| document.layers().count());
        Locator { subject: self, layers: std::iter::repeat_with(OnceCell::new).take(layers).collect() }
    }
}

impl Overrides {
    /// A value from the command line has no place in a file, so it is credited to no user's text.
    fn applied_to(&self, mut group: Group) -> Group {
        let text = |value: &dyn ToString| Text::new(value.to_string(), Origin::Module);
        if let Some(value) = self.ami_type {
            group.ami_type = Some(Given { value, origin: Origin::Module });
            group.format = value.platform().or(group.format);
        }
        group.ami_release = self.ami_release.clone().or(group.ami_release);
        if !self.instance_types.is_empty() {
            group.instance_types = self.instance_types.iter().map(|name| text(name)).collect();
        }
        let cluster = &mut group.cluster;
        cluster.version = self.version.map(|value| Given { value, origin: Origin::Module }).or(cluster.version.take());
        if let Some(cidr) = self.service_cidr {
            (cluster.service_cidr, cluster.is_ipv6) = (text(&cidr), cidr.addr().is_ipv6());
        }
        if !self.vpc_cidrs.is_empty() {
            cluster.vpc_cidrs = self.vpc_cidrs.iter().map(|cidr| text(cidr)).collect();
        }
        cluster.cni.prefix_delegation |= self.prefix_delegation;
        cluster.cni.custom_networking |= self.custom_networking;
        cluster.cni_doubt = cluster.cni_doubt.take().filter(|_| !self.prefix_delegation && !self.custom_networking);
        group
    }
}

/// Finds the file and line of an origin.
pub struct Locator<'a> {
    subject: &'a Subject,
    layers: Vec<OnceCell<KeyLines<'a>>>,
}

impl Locator<'_> {
    pub fn locate(&self, origin: &Origin) -> Option<Location> {
        match origin {
            Origin::File(file, line) => Some(Location { file: file.to_string(), line: *line }),
            Origin::Field(field, offset) => {
                let document = self.subject.document()?;
                let position = document.layer_of(field);
                let layer = document.layers().nth(position)?;
                let line = self.layers[position].get_or_init(|| layer.lines()).of(field, *offset)?;
                Some(Location { file: layer.path.clone(), line })
            }
            Origin::Module | Origin::Eks => None,
        }
    }
}

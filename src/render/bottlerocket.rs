//! Bottlerocket: the cluster's settings, then the user's text.

use crate::model::group::{Group, Module};
use crate::model::text::{Origin, Text, Writer};

pub fn render(group: &Group) -> Text {
    let cluster = &group.cluster;
    let mut out = Writer::new(Origin::Module);
    if group.user_data.enable_bootstrap {
        out.put("[settings.kubernetes]\n\"cluster-name\" = \"").text(&cluster.name);
        out.put("\"\n\"api-server\" = \"").text(&cluster.endpoint);
        out.put("\"\n\"cluster-certificate\" = \"").text(&cluster.certificate_authority).put("\"\n");
        if group.module >= Module::V20 {
            out.put("\"cluster-dns-ip\" = ").text(&super::dns_list(group)).put("\n");
        }
    }
    out.text(&group.user_data.extra_args).finish()
}

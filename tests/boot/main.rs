//! The boot model, through the real binary.

mod limits;
#[path = "../support/mod.rs"]
mod support;
mod table;

#[test]
fn al2_scripts() {
    table::check("AL2_x86_64", include_str!("cases/al2-scripts.txt"));
}

#[test]
fn al2_patches() {
    table::check("AL2_x86_64", include_str!("cases/al2-patches.txt"));
}

#[test]
fn cloud_init() {
    table::check("AL2_x86_64", include_str!("cases/cloud-init.txt"));
}

#[test]
fn undecided_conditions() {
    table::check("AL2_x86_64", include_str!("cases/undecided.txt"));
}

#[test]
fn kubelet() {
    table::check("AL2_x86_64", include_str!("cases/kubelet.txt"));
}

#[test]
fn nodeadm() {
    table::check("AL2023_x86_64_STANDARD", include_str!("cases/nodeadm.txt"));
}

#[test]
fn bottlerocket() {
    table::check("BOTTLEROCKET_x86_64", include_str!("cases/bottlerocket.txt"));
}

#[test]
fn windows() {
    table::check("WINDOWS_CORE_2022_x86_64", include_str!("cases/windows.txt"));
}

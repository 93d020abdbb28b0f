use std::process::Command;

use super::generator::{SED_EDITS, generate};
use crate::boot::shell::{File, sed};

const SAMPLE: &str = "#!/bin/bash\n\nset -o errexit\n  ARGS=$2\n  PODS=\"$2\"\nARGS=\"${ARGS:-}\"\nfoo a,b (ARGS) s+ /x\nset -o nounset\n";

#[test]
fn gnu_sed_and_ours_make_the_same_edits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sample");
    let (mut differences, mut valid, mut followed) = (Vec::new(), 0, 0);
    for seed in super::seeds(800) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let options = ["-i", "-i", "-i", "-Ei", "-ni"][rng.usize(..5)];
        let arguments = [options.into(), generate(SED_EDITS, "edit", &mut rng), path.display().to_string()];
        std::fs::write(&path, SAMPLE).unwrap();
        let is_valid = Command::new("sed").args(&arguments).env("LC_ALL", "C").output().unwrap().status.success();
        let real = is_valid.then(|| std::fs::read_to_string(&path).unwrap());
        let ours = sed::Call::parse(&arguments).apply(&File::new(SAMPLE, None), None, &|_| None);
        valid += usize::from(is_valid);
        followed += usize::from(ours.is_some());
        if let Some((file, _)) = ours.filter(|(file, _)| Some(&file.content) != real.as_ref()) {
            differences.push(format!("{options} {}\n   sed: {real:?}\n  ours: {:?}", arguments[1], file.content));
        }
    }
    differences.sort_by_key(|difference| difference.find("   sed:"));
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(14)].join("\n")
    );
    assert!(followed * 10 >= valid * 8, "only {followed} of {valid} valid edits are followed");
}

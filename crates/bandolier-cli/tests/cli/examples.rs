//! The files in `examples/` and the built-in raid, pinned. `INSTA_UPDATE=always` accepts a change.
#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};

use crate::folder::Folder;

pub(crate) fn all() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// What a run with these arguments, and no plugins, should have on standard error.
pub(crate) fn warnings(args: &[&str]) -> &'static str {
    let has_chat = args.iter().any(|arg| arg.ends_with("plugins.toml"));
    if has_chat { "warning: a `chat` step does nothing without `--plugins DIR`\n" } else { "" }
}

fn stdout(args: &[&str]) -> String {
    let outcome = Folder::with(&[]).run(args);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, warnings(args)), "{args:?}");
    outcome.stdout
}

#[test]
fn each_example_has_its_timeline_and_its_end() {
    for path in all() {
        let (name, path) = (path.file_stem().unwrap().to_str().unwrap(), path.to_str().unwrap());
        let end = stdout(&["run", path, "--json"]).lines().last().unwrap().to_owned();
        insta::assert_snapshot!(name, format!("{}\n{end}", stdout(&["run", path])));
    }
}

#[test]
fn the_raid_has_its_timeline_and_its_json() {
    insta::assert_snapshot!("raid", stdout(&["run"]));
    insta::assert_snapshot!("raid_verbose", stdout(&["run", "--verbose"]));
    insta::assert_snapshot!("raid_json", stdout(&["run", "--json"]));
}

#[test]
fn the_examples_and_the_manual_show_every_action() {
    let unknown = "seconds = 1\nstep = [{ time = 0, player = 'a', do = '?' }]";
    let complaint = Folder::with(&[("a.toml", unknown)]).run(&["run", "a.toml"]).stderr;
    let listed = complaint.lines().next().unwrap().split_once("expected one of ").unwrap().1;
    let examples: String = all().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let manual = fs::read_to_string(all()[0].with_file_name("../docs/scenarios.md")).unwrap();
    for action in listed.split(", ") {
        assert!(examples.contains(&format!("do = \"{}\"", action.trim_matches('`'))), "no example has {action}");
        assert!(manual.contains(action), "the manual lacks {action}");
    }
}

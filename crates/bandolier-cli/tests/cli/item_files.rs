//! `check`, `items`, `dat` and `completions`, and what all commands share.
#![cfg(test)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use crate::folder::Folder;

const SLIP: (&str, &str) = ("Мой мод/Cap/Cap.dat", "Type Hat\r\nID 7\r\nArmor\t0,75\r\n");
const CLEAN: (&str, &str) = ("Мой мод/Fez/Fez.dat", "Type Hat\nID 8\n");
const BROKEN: (&str, &str) = ("Мой мод/Bad/Bad.dat", "ID 9\nType Hatt\n");

#[test]
fn check_shows_the_line_the_cause_and_the_fix() {
    let outcome = Folder::with(&[SLIP, CLEAN]).run(&["check", "Мой мод"]);
    let expected = "\
warning[decimal-comma]: `0,75` is read without its comma, as there are no decimal commas, so `Armor` is 75
 --> Мой мод/Cap/Cap.dat:3:7
  |
3 | Armor 0,75
  |       ^^^^
  |
  = help: write `0.75`

2 items loaded: 0 errors, 1 warning
";
    assert_eq!((outcome.status, outcome.stdout.replace('\\', "/").as_str()), (0, expected));
}

#[test]
fn check_fails_on_errors_and_on_warnings_only_if_asked() {
    let folder = Folder::with(&[SLIP, CLEAN, BROKEN]);
    let status = |args: &[&str]| folder.run(&[&["check"], args].concat()).status;
    assert_eq!([status(&[SLIP.0]), status(&[CLEAN.0, "--deny-warnings"])], [0, 0]);
    assert_eq!([status(&[SLIP.0, "--deny-warnings"]), status(&[BROKEN.0]), status(&["Gone"])], [1, 1, 1]);
    assert_eq!(status(&[]), 2);
}

#[test]
fn check_gives_json() {
    let summary = Folder::with(&[CLEAN, BROKEN]).run(&["check", "--json", CLEAN.0, BROKEN.0]).json();
    let message = "`Hatt` is not an item type, so the item is not loaded; write `Hat`";
    let error = json!({"path": BROKEN.0, "line": 2, "severity": "error", "code": "bad-value", "message": message});
    assert_eq!(summary, [json!({"items": 1, "diagnostics": [error]})]);
}

#[test]
fn watching_checks_again_after_a_save() {
    let folder = Folder::with(&[SLIP]);
    let mut command = folder.command(&["check", "--watch", "--json", "."]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, lines) = mpsc::channel();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let next = || lines.recv_timeout(Duration::from_secs(60));

    let before = next();
    let (draft, saved) = (folder.0.path().join("draft"), folder.0.path().join(SLIP.0));
    let save = fs::write(&draft, CLEAN.1).and_then(|()| fs::rename(draft, saved));
    let after = next();
    child.kill().and_then(|()| child.wait()).and(save).unwrap();
    assert!(before.unwrap().contains("decimal-comma"));
    assert_eq!(after.unwrap(), r#"{"items":1,"diagnostics":[]}"#);
}

#[test]
fn dat_prints_a_tree_even_for_a_file_with_errors() {
    let folder = Folder::with(&[("a.dat", "B 1\nA\n[\nx"), ("b.dat", "Flag")]);
    let outcome = folder.run(&["dat", "a.dat", "gone.dat", "b.dat"]);
    let trees =
        [json!({"path": "a.dat", "tree": {"B": "1", "A": ["x"]}}), json!({"path": "b.dat", "tree": {"Flag": null}})];
    assert_eq!((outcome.status, outcome.json()), (1, trees.into()));
    assert!(outcome.stderr.contains("a.dat:3") && outcome.stderr.contains("gone.dat"), "{}", outcome.stderr);
    assert_eq!(folder.run(&["dat", "b.dat"]).status, 0);
}

#[test]
fn items_lists_searches_and_shows() {
    let folder = Folder::with(&[]);
    let names = |args: &[&str]| {
        folder
            .run(&[&["items", "--json"], args].concat())
            .json()
            .iter()
            .map(|row| row["name"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&[]).len(), bandolier::items::Catalog::starter().len());
    assert_eq!(names(&["--search", "metal WALL"]), ["Metal_Wall"]);
    assert_eq!(names(&["--type", "charge"]), ["Charge", "Precision_Charge", "Mine", "Timed_Charge"]);
    assert_eq!(names(&["shaped"]), ["Precision_Charge"]);

    let shown = folder.run(&["items", "Frag"]).stdout;
    let row =
        |key| shown.lines().find(|line| line.starts_with(key)).unwrap().split_whitespace().take(3).collect::<Vec<_>>();
    assert_eq!([row("Range"), row("Fuse_Length")], [["Range", "8", "file"], ["Fuse_Length", "2.5", "default"]]);

    let unknown = folder.run(&["items", "Farg"]);
    assert_eq!((unknown.status, unknown.stderr.as_str()), (1, "error: unknown item `Farg`; did you mean `Frag`?\n"));
}

#[test]
fn a_command_warns_of_the_items_that_it_uses_and_of_files_left_out() {
    let folder = Folder::with(&[SLIP, CLEAN, BROKEN]);
    let [cap, fez] = ["Cap", "Fez"].map(|item| folder.run(&["items", item, "--items", "Мой мод"]));
    assert_eq!((cap.status, fez.status), (0, 0));
    assert!(cap.stderr.contains("Cap.dat:3") && !fez.stderr.contains("Cap.dat") && fez.stderr.contains("Bad.dat:2"));
    assert_eq!(folder.run(&["items", "--items", "Gone"]).status, 1);
}

#[test]
fn a_command_says_which_folder_or_file_gave_no_item() {
    let folder = Folder::with(&[CLEAN, ("Мой мод/Log/Log.dat", "Type Resource\nSize_X 2"), ("Empty/notes", "")]);
    let stderr = folder.run(&["items", "Fez", "--items", "Мой мод", "--items", "Empty"]).stderr;
    assert!(stderr.contains("[not-an-item]") && stderr.contains("[no-items]"), "{stderr}");
}

#[test]
fn control_characters_in_a_file_never_reach_the_terminal() {
    let item = ("A/A.dat", "Type Hat\nUseable \u{1b}[2J\n\u{9b}31m \u{7}\n");
    let folder = Folder::with(&[item, ("A/English.dat", "Name \u{1b}[1m\nDescription \u{1b}]0;x\u{7}")]);
    for args in [&["check", "."][..], &["items", "A", "--items", "."]] {
        let outcome = folder.run(args);
        let text = outcome.stdout + &outcome.stderr;
        assert!(text.contains(r"\u{1b}") && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_none() {
    let folder = Folder::with(&[BROKEN]);
    for (args, status) in
        [(&["items", "--json"][..], 0), (&["completions", "bash"], 0), (&["raid", "--csv"], 0), (&["check", "."], 1)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), vec![]), "{args:?}");
    }
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let folder = Folder::with(&[]);
    let (help, script) = (folder.run(&["--help"]).stdout, folder.run(&["completions", "fish"]).stdout);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|name| *name != "help").collect();
    assert!(commands.contains(&"check"), "{help}");
    for name in commands {
        let help = folder.run(&[name, "--help"]).stdout;
        assert!(
            help.split_once("Example").is_some_and(|(_, after)| after.contains(&format!("bandolier {name}"))),
            "{help}"
        );
        assert!(script.contains(&format!("-a \"{name}\"")), "{name}");
    }
}

#[test]
fn a_scenario_is_not_checked_as_an_item() {
    let outcome = Folder::with(&[("porch.toml", "seconds = 1\n[[player]]\n")]).run(&["check", "porch.toml", "--json"]);
    let faults = &outcome.json()[0]["diagnostics"];
    assert_eq!((outcome.status, faults.as_array().unwrap().len()), (1, 1));
    assert!(faults[0]["message"].as_str().unwrap().contains("a scenario or rules"));
}

//! `run --link`. It warns if a client never comes to agree with the server, so an empty stderr says that all did.
#![cfg(test)]

use serde_json::Value;

use crate::examples;
use crate::folder::Folder;
use crate::run::{of, play};

const BAD_LINK: &str = "100,30,20";

/// The `end` line without times and places, and then which events each player caused, in order.
fn outcome(args: &[&str]) -> (Value, Vec<String>) {
    let outcome = Folder::with(&[]).run(&[&["run", "--json"], args].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, examples::warnings(args)), "{args:?}");
    let mut lines = outcome.json();
    let mut end = lines.pop().unwrap();
    end["tick"].take();
    for group in ["players", "things"] {
        end[group].as_object_mut().unwrap().values_mut().for_each(|entry| _ = entry["at"].take());
    }
    lines.retain(|line| line["player"].is_string());
    lines.sort_by_key(|line| line["player"].to_string());
    (end, lines.iter().map(|line| format!("{} {} {}", line["player"], line["event"], line["item"])).collect())
}

#[test]
fn the_raid_ends_the_same_over_a_bad_link_and_each_press_acts_once() {
    assert_raid_ends_the_same(0..5);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn the_raid_ends_the_same_for_a_hundred_seeds() {
    assert_raid_ends_the_same(0..100);
}

fn assert_raid_ends_the_same(seeds: std::ops::Range<u32>) {
    let direct = outcome(&[]);
    for seed in seeds {
        assert_eq!(outcome(&["--link", BAD_LINK, "--seed", &seed.to_string()]), direct, "seed {seed}");
    }
}

#[test]
fn every_example_ends_the_same_over_a_bad_link() {
    for path in examples::all() {
        let path = path.to_str().unwrap();
        let direct = outcome(&[path]);
        for seed in ["1", "2"] {
            assert_eq!(outcome(&[path, "--link", BAD_LINK, "--seed", seed]), direct, "{path} with seed {seed}");
        }
    }
}

#[test]
fn steps_arrive_late_by_the_delay_and_the_run_waits_for_them() {
    let scenario = r#"
        seconds = 1
        player = [{ name = "ash", at = [0, 0, 0], wears = ["Cap"] }]
        step = [{ time = 1, player = "ash", do = "take_off", slot = "hat" }]
    "#;
    let lines = play(scenario, &["--link", "400,0,0"]);
    let tick = of(&lines, "took_off", "tick")[0].as_u64().unwrap();
    assert!(lines.len() == 2 && (68..=75).contains(&tick), "{lines:?}");
}

#[test]
fn a_seed_repeats_its_run() {
    let path = examples::all()[0].clone();
    let run = |seed| Folder::with(&[]).run(&["run", path.to_str().unwrap(), "--link", BAD_LINK, "--seed", seed]).stdout;
    assert_eq!(run("1"), run("1"));
    assert_ne!(run("1"), run("2"));
}

#[test]
fn steps_that_the_rate_limit_refuses_are_counted() {
    let steps = "[[step]]\ntime = 0\nplayer = 'ash'\ndo = 'primary'\n".repeat(150);
    let scenario = format!("seconds = 1\n[[player]]\nname = 'ash'\nat = [0, 0, 0]\n{steps}");
    let outcome = Folder::with(&[("a.toml", &scenario)]).run(&["run", "a.toml", "--json", "--link", "0,0,0"]);
    let lost = 150 - of(&outcome.json(), "refused", "reason").len();
    assert_eq!(outcome.stderr, format!("warning: the server's rate limit refused {lost} steps of ash\n"));
}

#[test]
fn a_dead_link_is_an_error_and_a_misspelt_one_is_bad_usage() {
    let run = |link: &str| Folder::with(&[]).run(&["run", &format!("--link={link}")]);
    let dead = run("10,0,100");
    assert_eq!(
        (dead.status, dead.stderr.as_str()),
        (1, "error: the server dropped raider: the connection timed out\n")
    );
    for link in ["100", "100,30,20,5", "-1,0,0", "nan,0,0", "0,0,101", "1e9,0,0", "a,b,c"] {
        assert_eq!(run(link).status, 2, "{link}");
    }
}

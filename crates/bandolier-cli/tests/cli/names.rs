//! The names that programs and files rely on. These snapshots may gain names, but never lose or change one.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};

use bandolier::items::Slot;
use bandolier::skins::ProofError;
use bandolier::{
    Action, Button, Cause, DestroyReason, DropReason, Event, GoneReason, MannequinAction, Protection, PutAwayReason,
    Refusal, Swing, TargetKind,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::examples;
use crate::folder::Folder;

/// The names that serde lists when it is given a wrong one.
fn expected_names(complaint: &str) -> Vec<&str> {
    complaint.lines().next().unwrap().split_once("expected ").unwrap().1.split('`').skip(1).step_by(2).collect()
}

fn variants<T: DeserializeOwned>() -> String {
    expected_names(&serde_json::from_str::<T>("\"?\"").err().unwrap().to_string()).join(" ")
}

/// For each sort of line, the path of each field with its type.
#[derive(Default)]
struct Shapes(BTreeMap<String, BTreeSet<String>>);

impl Shapes {
    fn add(&mut self, sort: &str, path: &str, value: &Value) {
        let leaf = match value {
            Value::Array(parts) => return parts.iter().for_each(|part| self.add(sort, &format!("{path}[]"), part)),
            Value::Object(fields) => {
                let is_map = [".players", ".things", ".wears", ".cosmetics"].iter().any(|map| path.ends_with(map));
                let path_of = |key: &str| format!("{path}.{}", if is_map { "*" } else { key });
                return fields.iter().for_each(|(key, value)| self.add(sort, &path_of(key), value));
            }
            Value::Null => "null",
            Value::Bool(_) => "bool",
            Value::Number(_) => "number",
            Value::String(_) => "text",
        };
        self.0.entry(sort.to_owned()).or_default().insert(format!("{}:{leaf}", &path[1..]));
    }

    fn show(self) -> String {
        self.0.into_iter().map(|(sort, fields)| format!("{sort}: {}\n", Vec::from_iter(fields).join(" "))).collect()
    }
}

/// What the examples don't show.
const RARE_EVENTS: &str = "
seconds = 12
rules = { linger_ms = 100, clothing_wear = 1 }
player = [
    { name = 'ash', at = [-4, 0, 0], wears = ['Daypack'] },
    { name = 'bo', at = [0, 0, 40], carries = ['Frag'] },
    { name = 'cy', at = [0, 0, 41], carries = ['Smoke'] },
    { name = 'ed', at = [0, 0, 120], wears = ['Vest'], carries = ['Molotov'] },
    { name = 'di', at = [0, 0, 80], carries = [{ item = 'Cooker', count = 2 }] },
]
buildable = [
    { name = 'floor', item = 'Wood_Floor', at = [0, 0.85, 0], size = [6, 0.3, 6], owner = 'ash' },
    { item = 'Timed_Charge', at = [-6, 0.1, 120] },
]
ground = [{ item = 'Beans', at = [0, 1, 0] }]
step = [
    { time = 0, player = 'ash', do = 'salvage', target = 'floor' },
    { time = 1, player = 'ash', do = 'disconnect' },
    { time = 0, player = 'bo', do = 'equip', item = 'Frag' },
    { time = 0, player = 'cy', do = 'equip', item = 'Smoke' },
    { time = 1, player = 'bo', do = 'secondary' },
    { time = 1, player = 'cy', do = 'secondary' },
    { time = 0, player = 'ed', do = 'equip', item = 'Molotov' },
    { time = 1, player = 'ed', do = 'primary' },
    { time = 0, player = 'di', do = 'equip', item = 'Cooker' },
    { time = 1, player = 'di', do = 'primary' },
    { time = 1.5, player = 'di', do = 'release' },
    { time = 3.5, player = 'di', do = 'primary' },
    { time = 4, player = 'di', do = 'disconnect' },
]
";

#[test]
fn the_fields_of_every_event() {
    let (folder, mut shapes) = (Folder::with(&[("rare.toml", RARE_EVENTS)]), Shapes::default());
    let mut lines =
        [folder.run(&["run", "--json"]).json(), folder.run(&["run", "rare.toml", "--json"]).json()].concat();
    lines.extend(examples::all().iter().flat_map(|path| folder.run(&["run", path.to_str().unwrap(), "--json"]).json()));
    lines.iter().for_each(|line| shapes.add(line["event"].as_str().unwrap(), "", line));

    // Only a game's own useable sends a signal, and a launched projectile is `launched` like anything else.
    assert!(shapes.0["launched"].contains("projectile:text"));
    let events = variants::<Event>();
    let unseen: Vec<_> = events.split(' ').filter(|event| !shapes.0.contains_key(*event)).collect();
    assert_eq!(
        unseen,
        ["signal", "projectile_launched"],
        "each event needs a form in the server's `json.rs`, and a scenario here"
    );
    insta::assert_snapshot!("event_fields", shapes.show());
}

#[test]
fn the_values_of_every_event() {
    let values = [
        ("kind", variants::<TargetKind>()),
        ("slot", variants::<Slot>()),
        ("cause", variants::<Cause>()),
        ("refused.reason", variants::<Refusal>()),
        ("put_away.reason", variants::<PutAwayReason>()),
        ("skin_rejected.reason", variants::<ProofError>()),
        ("projectile_gone.reason", variants::<GoneReason>()),
        ("spared.reason", variants::<Protection>()),
        ("dropped.reason", variants::<DropReason>()),
        ("item_destroyed.reason", variants::<DestroyReason>()),
        ("use_started.action", variants::<Action>()),
        ("use_started.swing", variants::<Swing>()),
        ("use_started.button", variants::<Button>()),
        ("mannequin_changed.action", variants::<MannequinAction>()),
    ];
    insta::assert_snapshot!("event_values", values.map(|(field, names)| format!("{field}: {names}\n")).concat());
    assert_eq!(TargetKind::ALL.map(TargetKind::name).join(" "), variants::<TargetKind>());
    assert_eq!(Slot::ALL.map(Slot::name).join(" "), variants::<Slot>());
}

#[test]
fn the_fields_of_every_other_result() {
    let (folder, mut shapes) = (Folder::with(&[("A/A.dat", "Type Hat\nArmor 0,5")]), Shapes::default());
    let only = |args: &[&str]| folder.run(args).stdout.trim().to_owned();
    let key = only(&["skins", "keygen", "secret"]);
    let sign = "skins sign secret --owner ash --item Helmet --skin 1 --mythic 2";
    let verify = format!("skins verify {} --key {key}", only(&Vec::from_iter(sign.split(' '))));
    for (sort, command) in [
        ("check", "check A"),
        ("dat", "dat A/A.dat"),
        ("items", "items"),
        ("blast", "blast Frag"),
        ("blast --distance", "blast Frag --distance 1"),
        ("raid", "raid"),
        ("throw", "throw Frag --pitch 10"),
        ("skins key", "skins key secret"),
        ("skins sign", sign),
        ("skins verify", &verify),
    ] {
        let args: Vec<_> = command.split(' ').chain(["--json"]).collect();
        folder.run(&args).json().iter().for_each(|line| shapes.add(sort, "", line));
    }
    insta::assert_snapshot!("result_fields", shapes.show());
}

#[test]
fn the_flags_of_the_modders_commands() {
    let folder = Folder::with(&[]);
    let flags = |command: &str| {
        let help = folder.run(&Vec::from_iter(command.split(' ').chain(["-h"]))).stdout;
        let options = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let flags =
            options.flat_map(|line| line.split([' ', ',']).take_while(|it| it.is_empty() || it.starts_with('-')));
        format!("{command}: {}\n", Vec::from_iter(flags.filter(|flag| !flag.is_empty())).join(" "))
    };
    let commands = ["run", "check", "items", "blast", "raid", "throw", "dat", "skins sign", "skins verify"];
    insta::assert_snapshot!("flags", commands.map(flags).concat());
}

#[test]
fn the_keys_of_a_scenario() {
    let tables = ["player", "zombie", "solid", "buildable", "ground", "safe_zone", "player.carries"];
    let tables = tables.map(|table| match table.split_once('.') {
        Some((outer, inner)) => format!("{outer} = [{{ {inner} = [{{ _ = 1 }}] }}]"),
        None => format!("{table} = [{{ _ = 1 }}]"),
    });
    let others = [
        "_ = 1",
        "kit = { _ = 1 }",
        "player = [{ throw = { _ = 1 } }]",
        "player = [{ particle_effects = [{ _ = 1 }] }]",
        "zombie = [{ temper = '_' }]",
        "step = [{ do = '_' }]",
        "step = [{ do = 'move', page = '_' }]",
        "step = [{ do = 'mannequin', mode = '_' }]",
    ];
    let complaint = |text: &str| bandolier_world::scenario::Scenario::parse(text).unwrap_err().cause;
    let names = |text: &str| format!("{text}: {}\n", expected_names(&complaint(text)).join(" "));
    let mut listed: String = tables.iter().map(String::as_str).chain(others).map(names).collect();
    for action in expected_names(&complaint("step = [{ do = '_' }]")) {
        let cause = complaint(&format!("step = [{{ do = '{action}', _ = 1 }}]"));
        listed += &format!("{action}: {}\n", cause.split_once("it takes ").unwrap().1);
    }
    insta::assert_snapshot!("scenario_keys", listed);
}

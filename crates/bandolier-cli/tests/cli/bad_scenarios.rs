//! A broken scenario gives its file, line and cause, and runs no further.
#![cfg(test)]

use crate::folder::Folder;

const PLAYER: &str = "seconds = 2\n[[player]]\nname = 'a'\nat = [0, 0, 0]\n";

fn assert_refused(text: &str, line: usize, cause: &str) {
    let outcome = Folder::with(&[("a.toml", text)]).run(&["run", "a.toml", "--json"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""), "{cause}");
    let is_told = outcome.stderr.contains(cause) && outcome.stderr.contains(&format!("a.toml:{line}:"));
    assert!(is_told && !outcome.stderr.contains('\u{1b}'), "expected {cause} on line {line}:\n{}", outcome.stderr);
}

/// Each fault is on the last line of its text.
fn assert_all_refused(before: &str, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let text = format!("{before}{text}");
        assert_refused(&text, text.lines().count().max(1), cause);
    }
}

#[test]
fn the_top_of_the_file() {
    let cases = [
        ("", "missing key `seconds`"),
        ("seconds = nan", "from 0 to 3600, and this is NaN"),
        ("seconds = inf", "and this is inf"),
        ("seconds = -1", "and this is -1"),
        ("seconds = 3601", "and this is 3601"),
        ("seconds =\u{a0}8", "U+00A0 where TOML needs a plain space"),
        ("seconds = 1\nrules = “classic”", "U+201C where TOML needs a plain quote"),
        ("seconds = '8'", "expected a number"),
        ("seconds = 1\nseconds = 2", "duplicate key"),
        ("seconds = 1\nsecods = 1", "unknown key `secods`"),
        ("seconds = 1\nrules = 'hard'", "\"standard\", \"classic\""),
        ("seconds = 1\n[rules]\npvp = false\ngravity = -1", "-1 is not between"),
        ("seconds = 1\neconomy_key = 'abc'", "64 hex digits"),
        ("seconds = 1\n[player]", "[[double brackets]]"),
        ("seconds = 1\n[kit]\ncarries = [{ item = 'Vest', count = 9 }]", "won't fit"),
    ];
    assert_all_refused("", &cases);
}

#[test]
fn players_and_their_items() {
    let long_state = format!("carries = [{{ item = 'Cap', dye = '#000000', state = '{}' }}]", "00".repeat(1024));
    let cases = [
        ("carries = [\n'Cap',\n'Frog']", "unknown item `Frog`; did you mean `Frag`?"),
        ("carries = [{ item = 'Helmet', count = 3 }]", "3 × `Helmet` won't fit"),
        ("carries = [{ item = 'Helmet', count = 0 }]", "from 1 to 10000"),
        ("carries = [{ item = 'Helmet', count = 1.5 }]", "a whole number"),
        ("carries = [{ item = 'Helmet', quality = 101 }]", "from 0 to 100"),
        ("carries = [{ item = 'Helmet', qualty = 1 }]", "unknown key `qualty`"),
        ("carries = [{ item = 'Helmet', dye = 'red' }]", "expected a colour"),
        ("carries = [{ item = 'Helmet', proof = 'abc' }]", "hex digits"),
        (&long_state, "over the limit of 1024"),
        ("wears = ['Frag']", "`Frag` is not clothing"),
        ("wears = ['Cap', 'Helmet']", "needs the hat slot, which `Cap` has"),
        ("wears = [{ item = 'Cap', count = 2 }]", "only one item"),
        ("group = -1", "and this is -1"),
        ("throw = { damage_multiplier = nan }", "NaN"),
    ];
    assert_all_refused(PLAYER, &cases);
}

#[test]
fn the_map() {
    let cases = [
        ("[[zombie]]\nat = [0, 0, 0]\nname = 'a'", "the name `a` is used twice"),
        ("[[zombie]]\nat = [0, 0, 0]\nname = ''", "from 1 to 64 characters"),
        ("[[zombie]]\nat = [0, 0, 0]\nhealth = -5", "and this is -5"),
        ("[[zombie]]\nat = [0, -1, 0]", "height above the ground"),
        ("[[zombie]]\nat = [1e9, 0, 0]", "from -16000 to 16000"),
        ("[[zombie]]\nat = [0, 0, 1, 5]", "three numbers"),
        ("[[solid]]\nat = [0, 0, 0]\nsize = [1, 0, 1]", "a size must be"),
        ("[[solid]]\nat = [0, 0, 0]\nsize = [1, 1, 1]\nyaw = inf", "a yaw"),
        ("[[solid]]\nat = [0, 0, 0]\nsize = [1, 1, 1]\nhealth = 5", "indestructible"),
        ("[[buildable]]\nat = [0, 0, 0]\nitem = 'Frag'", "`Frag` is not a structure"),
        ("[[buildable]]\nat = [0, 0, 0]\nwears = ['Cap']\nitem = 'Sandbag'", "not a mannequin"),
        ("[[buildable]]\nat = [0, 0, 0]\nitem = 'Sandbag'\nowner = 'b'", "no player is named `b`"),
        ("[[safe_zone]]\nat = [0, 0, 0]\nradius = -2", "a radius"),
    ];
    assert_all_refused(PLAYER, &cases);
}

#[test]
fn steps() {
    let cases = [
        ("do = 'equp'", "unknown value `equp`"),
        ("do = 'equip'", "missing key `item`"),
        ("do = 'equip'\nitem = 'Frog'", "unknown item"),
        ("do = 'put_away'\nitem = 'Frag'", "unknown key for this action: item; it takes time, player, do\n"),
        ("do = 'aim'\nat = [0, 1.75, 0]", "own eye"),
        ("do = 'take_off'\nslot = 'head'", "unknown value `head`"),
        ("do = 'select'\ncharge = \"c\\u001b[2J\"", r"nothing is named `c\u{1b}[2J`"),
        ("do = 'select'\ncharge = 'a'", "is a player"),
        ("do = 'primary'\nplaces = 'a'", "used twice"),
        ("do = 'walk'", "either `to` or `direction`"),
        ("do = 'walk'\ndirection = [0, 1, 0]", "an X or a Z"),
        ("do = 'jump'\n[[step]]\ndo = 'jump'\ntime = 1\nplayer = 'b'", "no player is named `b`"),
        ("do = 'jump'\n[[step]]\ndo = 'jump'\nplayer = 'a'\ntime = 2.1", "after the end"),
        ("do = 'jump'\n[[step]]\ntime = 1\nplayer = 'a'\ndo = 'join'", "first step"),
    ];
    assert_all_refused(&format!("{PLAYER}[[step]]\ntime = 0\nplayer = 'a'\n"), &cases);
}

#[test]
fn a_pasted_space_in_a_rules_file_is_named() {
    let outcome = Folder::with(&[("a.toml", "pvp = true\npreset =\u{a0}'classic'")]).run(&["run", "--rules", "a.toml"]);
    assert!(outcome.stderr.contains("a.toml:2:") && outcome.stderr.contains("U+00A0"), "{}", outcome.stderr);
}

#[test]
fn limits() {
    let zones = "[[safe_zone]]\nat = [0, 0, 0]\nradius = 1\n".repeat(1001);
    assert_refused(&format!("seconds = 1\n{zones}"), 3002, "past the limit of 1000");
    assert_refused(&format!("seconds = {}", "[".repeat(100_000)), 1, "recurs");

    assert_refused(&"a.b.c.d.e.f = 1.5\n".repeat(100_001), 100_001, "500000 tables");
    assert_refused(&"[a.b.c.d.e]\n".repeat(100_001), 100_001, "500000 tables");
    assert_refused(&format!("a = [{}]", "{},".repeat(500_001)), 1, "500000 tables");
    assert_refused(&format!("a = [{}]", "1,".repeat(3_000_000)), 1, "3000000 commas");
    assert_refused(&format!("{PLAYER}wears = [1]\ncarries = [{}]", "1,".repeat(250_000)), 6, "250000 items in lists");

    let outcome = Folder::with(&[("a.toml", &"#".repeat((16 << 20) + 1))]).run(&["run", "a.toml"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("over the limit"), "{}", outcome.stderr);
    assert_eq!(Folder::with(&[]).run(&["run", "gone.toml"]).status, 1);
}

//! `skins`, and its proofs in a scenario.
#![cfg(test)]

use serde_json::json;

use crate::folder::Folder;
use crate::run::{of, play};

fn word(folder: &Folder, args: &str) -> String {
    let outcome = folder.run(&Vec::from_iter(args.split(' ')));
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{args}");
    outcome.stdout.trim().to_owned()
}

#[test]
fn a_secret_is_private_and_never_overwritten() {
    let folder = Folder::with(&[]);
    let key = word(&folder, "skins keygen secret");
    let again = folder.run(&["skins", "keygen", "secret"]);
    assert!(again.status == 1 && again.stdout.is_empty() && again.stderr.contains("exists"));
    assert_eq!(word(&folder, "skins key secret"), key);
    assert_ne!(word(&folder, "skins keygen other"), key);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&folder.0.path().join("secret").metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn a_proof_earns_its_skin_in_a_scenario() {
    let folder = Folder::with(&[]);
    let key = word(&folder, "skins keygen secret");
    let proof = word(&folder, "skins sign secret --owner ash --item Helmet --skin 12 --mythic 4");
    let scenario = format!(
        "seconds = 2
        economy_key = '{key}'
        player = [{{ name = 'ash', at = [0, 0, 0], carries = [{{ item = 'Helmet', proof = '{proof}' }}] }}]
        step = [{{ time = 0, player = 'ash', do = 'equip', item = 'Helmet' }}, {{ time = 0.5, player = 'ash', do = 'primary' }}]"
    );
    let lines = play(&scenario, &[]);
    assert_eq!(json!([of(&lines, "worn", "skin"), of(&lines, "worn", "mythic")]), json!([[12], [4]]));
}

#[test]
fn verifying_says_what_a_proof_grants_or_why_it_does_not() {
    let folder = Folder::with(&[("junk", "not a secret")]);
    let (key, other_key, owner) = (word(&folder, "skins keygen a"), word(&folder, "skins keygen b"), "ab".repeat(32));
    let proof = word(&folder, &format!("skins sign a --owner {owner} --item Helmet --skin 12 --definition 7"));
    let grant = folder.run(&["skins", "verify", &proof, "--key", &key, "--owner", &owner, "--json"]).json();
    assert_eq!(grant, [json!({"owner": owner, "definition": 7, "lookup_id": 40000, "skin": 12, "mythic": null})]);

    let failures = [
        (format!("verify {proof} --key {other_key}"), 1, "did not sign"),
        (format!("verify {} --key {key}", proof.replacen("abab", "abac", 1)), 1, "did not sign"),
        (format!("verify {proof} --key {key} --owner bo"), 1, "another player's"),
        (format!("verify {proof} --key {key} --item Vest"), 1, "another item"),
        (format!("verify xyz --key {key}"), 1, "not a skin proof"),
        (format!("verify {proof} --key {key} --owner {}", &owner[1..]), 2, "this has 63"),
        ("sign a --owner ash --item Frag --skin 1".to_owned(), 1, "not clothing"),
        ("sign junk --owner ash --item Cap --skin 1".to_owned(), 1, "junk is not an economy secret"),
    ];
    for (args, status, cause) in failures {
        let outcome = folder.run(&Vec::from_iter(["skins"].into_iter().chain(args.split(' '))));
        assert!(outcome.status == status && outcome.stderr.contains(cause), "{args}: {}", outcome.stderr);
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_half_of_a_secret() {
    let (folder, script) = (Folder::with(&[]), "trap '' XFSZ; ulimit -f 0; exec \"$0\" skins keygen secret");
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_bandolier")]).current_dir(folder.0.path()).output();
    assert_eq!(output.unwrap().status.code(), Some(1));
    assert_eq!(folder.run(&["skins", "keygen", "secret"]).status, 0);
}

//! `bandolier lsp`, spoken to directly. `.ci/tools` tries it in a real editor.
#![cfg(test)]

use std::io::Write;
use std::process::Stdio;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::folder::Folder;

const URI: &str = "file:///%D0%9C%D0%BE%D0%B4/Pipe%20Bomb/Pipe%20Bomb.dat";
const BOMB: &str = "Type Throwable\r\nUseable Throwable\r\nExplosive\r\nRange 6\r\nPlayer_Damage 150\r\n";

/// Opens `text`, makes one request, and ends the session. Returns the diagnostics and the response.
fn ask(text: &str, method: &str, mut params: Value) -> (Value, Value) {
    params["textDocument"] = json!({ "uri": URI });
    let request = |id: i32, method: &str, params| Message::from(Request::new(id.into(), method.into(), params));
    let notify = |method: &str, params| Message::from(Notification::new(method.into(), params));
    let opened = json!({ "textDocument": { "uri": URI, "languageId": "dat", "version": 1, "text": text } });
    let mut input = Vec::new();
    for message in [
        request(1, "initialize", json!({ "capabilities": {} })),
        notify("initialized", json!({})),
        notify("textDocument/didOpen", json!({ "nonsense": true })),
        notify("textDocument/didOpen", opened),
        request(2, method, params),
        request(3, "shutdown", Value::Null),
        notify("exit", Value::Null),
    ] {
        message.write(&mut input).unwrap();
    }
    let folder = Folder::with(&[]);
    let mut command = folder.command(&["lsp"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let mut rest = output.stdout.as_slice();
    let replies: Vec<_> = std::iter::from_fn(|| Message::read(&mut rest).unwrap()).map(|it| json!(it)).collect();
    (replies[1]["params"]["diagnostics"].clone(), replies[2].clone())
}

fn at(line: u32, character: u32) -> Value {
    json!({ "line": line, "character": character })
}

fn labels(text: &str, line: u32, character: u32) -> Vec<String> {
    let (_, response) = ask(text, "textDocument/completion", json!({ "position": at(line, character) }));
    response["result"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_diagnostic_and_its_fix_are_placed_in_utf16_units() {
    let params = json!({ "range": { "start": at(5, 0), "end": at(5, 0) }, "context": { "diagnostics": [] } });
    let (diagnostics, response) = ask(&format!("{BOMB}Slot \"💣\" Mass 0,5"), "textDocument/codeAction", params);
    let range = json!({ "start": at(5, 15), "end": at(5, 18) });
    assert!(diagnostics.as_array().unwrap().iter().any(|it| it["code"] == "decimal-comma" && it["range"] == range));
    assert_eq!(response["result"][0]["edit"]["changes"][URI], json!([{ "range": range, "newText": "0.5" }]));
}

#[test]
fn hover_gives_the_meaning_the_default_and_the_lethal_radius() {
    let (_, response) = ask(BOMB, "textDocument/hover", json!({ "position": at(3, 2) }));
    let expected = "**Range**: The blast radius, in metres.\n\nValues: 0 to 1000. Default: 0. Here: 6.\n\n\
        Lethal radius under standard rules: 2 m for a player without armour, none for a zombie.";
    assert_eq!(response["result"]["contents"]["value"], expected);
}

#[test]
fn completion_follows_the_type_and_the_place() {
    let keys = labels(&format!("{BOMB}Fu"), 5, 2);
    let has = |key: &str| keys.iter().any(|label| label == key);
    assert_eq!(["Fuse_Length", "Size_Z", "Range", "Armor", "Smoke_Radius"].map(has), [true, true, false, false, false]);
    assert!(labels("Type Gun\n", 1, 0).contains(&"Firerate".into()));
    assert!(labels("Type Thr", 0, 8).contains(&"Throwable".into()));
    assert_eq!(labels("Asset\n{\n\tType Structure\n\tArmor_Tier \n}", 3, 12), ["Low", "High"]);
    assert_eq!(labels(&format!("{BOMB}Blueprints\n[\n{{\n\n}}\n]"), 8, 0), [""; 0]);
}

#[test]
fn the_bandolier_dictionary_has_keys_of_its_own() {
    let text = format!("{BOMB}Bandolier\n{{\n\tBursts 2\n\t\n}}\n");
    assert_eq!(labels(&text, 8, 1), ["Fire_Radius", "Fire_Length", "Fire_Damage", "Burst_Interval", "Cookable"]);
    assert!(!labels(&text, 10, 0).iter().any(|label| label.contains("Burst")));
    let (_, response) = ask(&text, "textDocument/hover", json!({ "position": at(7, 2) }));
    assert!(response["result"]["contents"]["value"].as_str().unwrap().contains("How many times it goes off"));
}

#[test]
fn a_bad_request_gets_an_error_and_the_session_goes_on() {
    assert_eq!(ask(BOMB, "textDocument/rename", json!({})).1["error"]["code"], -32601);
    assert_eq!(ask(BOMB, "textDocument/hover", json!({ "position": "here" })).1["error"]["code"], -32602);
    assert_eq!(ask(BOMB, "textDocument/hover", json!({ "position": at(99, 99) })).1["result"], Value::Null);
}

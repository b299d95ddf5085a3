//! The type definitions and the manual name all that there is.

use bandolier::Attempt;
use bandolier_plugins::TYPE_DEFINITIONS;
use bandolier_server::json;

use crate::stage::Stage;

const MANUAL: &str = include_str!("../../../../docs/plugins.md");

#[test]
fn every_function_event_and_attempt_is_declared() {
    let stage = Stage::of("for name in bandolier do print(name) end for name in bandolier.store do print(name) end");
    let (_, declared) = TYPE_DEFINITIONS.split_once("declare bandolier").unwrap();
    assert!(stage.log().len() > 30);
    for name in stage.log() {
        assert!(declared.contains(&format!("\t{name}: ")), "bandolier.d.luau lacks the function {name}");
        assert!(["`", "."].iter().any(|lead| MANUAL.contains(&format!("{lead}{name}"))), "the manual lacks {name}");
    }
    let (events, attempts) = declared.split_once("\tbefore: ").unwrap();
    for name in json::event_names() {
        assert!(events.contains(&format!("\"{name}\"")), "bandolier.d.luau lacks the event {name}");
    }
    for name in Attempt::NAMES {
        assert!(attempts.contains(&format!("\"{name}\"")), "bandolier.d.luau lacks the attempt {name}");
        assert!(MANUAL.contains(&format!("`{name}`")), "the manual lacks the attempt {name}");
    }
}

#[test]
fn the_manuals_code_loads() {
    let blocks = Vec::from_iter(MANUAL.split("```lua\n").skip(1).map(|rest| rest.split_once("```").unwrap().0));
    assert!(blocks.len() >= 3);
    for code in blocks {
        assert_eq!(Stage::of(code).play(0.1).failures(), [""; 0]);
    }
}

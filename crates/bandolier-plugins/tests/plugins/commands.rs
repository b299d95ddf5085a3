//! Plugins' commands, in chat and on the console.

use bandolier_plugins::Source;

use crate::server::Server;
use crate::stage::{ASH, Stage, assert_has};

const ECHO: &str = r#"
    local function echo(call) return `{call.player} {call.is_admin} {table.concat(call.arguments, "|")}\n{call.text}` end
    bandolier.command("echo", { everyone = true, usage = "WORDS", help = "say them back" }, echo)
    bandolier.command("secret", {}, echo)
    bandolier.command("oops", { everyone = true }, function() error("the vault code is 42") end)"#;

#[test]
fn a_command_knows_its_caller_and_is_for_admins_unless_it_says_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("test", ECHO)]);
    let ash = server.join("Ash", "Ash");
    assert_eq!(server.chat(ash, r#"/ECHO a "b c""#), "Ash false a|b c\na \"b c\"");
    assert_eq!(server.console("secret x"), "nil true x\nx");
    assert_eq!(server.console("/secret x"), "nil true x\nx");
    assert!(!server.chat(ash, "/secret x").contains("Ash false"));
    let help = server.chat(ash, "/help");
    assert!(help.contains("echo WORDS") && help.contains("say them back") && !help.contains("secret"), "{help}");

    assert_eq!(server.chat(ash, "/oops"), "error: `oops` failed: the log says why");
    assert_eq!(server.console("oops"), "error: test.luau:5: the vault code is 42");
}

#[test]
fn no_player_switches_a_plugin_off_through_a_faulty_command() {
    let mut stage = Stage::of(ECHO);
    (0..30).for_each(|_| _ = stage.ask(ASH, "oops"));
    assert_eq!((stage.failures().len(), stage.ask(ASH, "echo x").as_str()), (30, "Ash false x\nx"));
}

#[test]
fn a_name_that_is_taken_keeps_the_plugin_from_loading() {
    let claim = |plugin, name| Source::new(plugin, &format!(r#"bandolier.command("{name}", {{}}, print)"#));
    let sources = [claim("a", "kit"), claim("b", "Kit"), claim("c", "stop"), claim("d", "plugins"), claim("e", "a b")];
    let stage = Stage::new(&sources, &[]);
    let causes = ["a.luau has the command `kit`", "the server's own", "the server's own", "one word"];
    assert_eq!(stage.failures().len(), causes.len());
    stage.failures().iter().zip(causes).for_each(|(failure, cause)| assert_has(failure, cause));
}

#[test]
fn a_scenario_has_help_and_no_other_command_of_the_servers() {
    let mut stage = Stage::of(ECHO);
    assert_eq!(stage.ask(ASH, "help"), "echo WORDS  say them back\noops");
    assert_has(&stage.ask(ASH, "kick Bo"), "`kick` needs a server");
    assert_eq!(stage.ask(ASH, "secret"), "error: there is no command `secret`: try help");
}

//! The code in `docs/bevy.md` is the code of examples, which `cargo test` compiles.

const PAGE: &str = include_str!("../../docs/bevy.md");
const FIRST_GAME: &str = include_str!("../examples/first_game.rs");
const AVIAN: &str = include_str!("../../crates/bevy_bandolier/examples/avian.rs");
const MULTIPLAYER: &str = include_str!("../../crates/bevy_bandolier/examples/multiplayer.rs");

fn code_lines(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter(|line| !line.is_empty() && !line.starts_with("//!"))
}

#[test]
fn the_pages_snippets_add_up_to_the_examples() {
    let snippets = PAGE.split("```rust").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0));
    let shown: Vec<_> = snippets.flat_map(code_lines).collect();
    assert_eq!(shown, [FIRST_GAME, AVIAN, MULTIPLAYER].into_iter().flat_map(code_lines).collect::<Vec<_>>());
}

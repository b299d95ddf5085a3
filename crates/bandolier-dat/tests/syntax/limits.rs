use bandolier_dat::{MAX_BYTES, MAX_DEPTH, MAX_MISTAKES, MAX_NODES, MistakeKind, parse};

use crate::mistakes;

#[test]
fn text_past_the_size_limit_is_refused() {
    assert!(parse(&"x".repeat(MAX_BYTES)).is_ok());
    assert_eq!(parse(&"x".repeat(MAX_BYTES + 1)).unwrap_err().kind, MistakeKind::TooLarge);
}

#[test]
fn a_tree_past_the_limit_of_nodes_is_refused() {
    let list = |item: &str, count| format!("A\n[{}", item.repeat(count));
    assert!(parse(&list("a\n", MAX_NODES - 5)).is_ok());
    let keys = (0..=MAX_NODES).map(|index| format!("{index}\n")).collect();
    for text in [list("a\n", MAX_NODES - 4), list("{}", MAX_NODES / 4), keys] {
        assert_eq!(parse(&text).unwrap_err().kind, MistakeKind::TooManyNodes);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    assert!(parse(&"A\n{\n".repeat(MAX_DEPTH)).is_ok());
    assert_eq!(parse(&"A\n{\n".repeat(MAX_DEPTH + 1)).unwrap_err().kind, MistakeKind::TooDeep);
    assert_eq!(parse(&format!("A\n{}", "[".repeat(1_000_000))).unwrap_err().kind, MistakeKind::TooDeep);
}

#[test]
fn a_flood_of_slips_is_cut_short_and_hides_no_error() {
    let text: String = (0..5000).map(|index| format!("K{index} 1 // c\n")).chain(["}".into()]).collect();
    let found = mistakes(&text);
    assert_eq!(found.len(), MAX_MISTAKES + 1);
    assert_eq!(found.last(), Some(&(5001, "stray-bracket")));
}

use bandolier_dat::{MAX_BYTES, MAX_DEPTH, MAX_MISTAKES, MistakeKind, parse};

use crate::mistakes;

#[test]
fn text_past_the_size_limit_is_refused() {
    assert!(parse(&"x".repeat(MAX_BYTES)).is_ok());
    assert_eq!(parse(&"x".repeat(MAX_BYTES + 1)).unwrap_err().kind, MistakeKind::TooLarge);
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

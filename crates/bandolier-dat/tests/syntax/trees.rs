use bandolier_dat::keys_match;
use serde_json::json;

use crate::tree;

#[test]
fn a_key_has_a_string_an_empty_string_or_no_value() {
    assert_eq!(tree("A one two\nB \"\"\nC\nD \t\n"), json!({"A": "one two", "B": "", "C": null, "D": null}));
}

#[test]
fn a_bare_string_keeps_the_whole_line() {
    assert_eq!(tree("A 8 // m \nB [x] {y}, \"z\"\t"), json!({"A": "8 // m ", "B": "[x] {y}, \"z\"\t"}));
}

#[test]
fn a_bare_key_runs_to_whitespace_and_has_no_escapes() {
    assert_eq!(tree("A=1\nB{ x\nC\\n// y"), json!({"A=1": null, "B{": "x", "C\\n//": "y"}));
}

#[test]
fn one_slash_starts_a_comment_and_nothing_else_does() {
    assert_eq!(tree("/ a\n/* b\nC\n*/\n# d"), json!({"C": null, "*/": null, "#": "d"}));
}

#[test]
fn a_quoted_string_spans_lines_and_is_followed_by_a_new_entry() {
    assert_eq!(
        tree("A \"x\r\ny\" B z\n\"\" \"1\" // c\n\"K\": 2"),
        json!({"A": "x\r\ny", "B": "z", "": "1", "K": ": 2"})
    );
}

#[test]
fn unusual_whitespace_ends_an_entry() {
    assert_eq!(tree("A\u{3000}1\nB\u{200b}2"), json!({"A": null, "1": null, "B\u{200b}2": null}));
}

#[test]
fn known_escapes_are_resolved_and_others_kept() {
    assert_eq!(tree(r#"A a\tb\nc\\d\re\""#), json!({"A": "a\tb\nc\\d\\re\\\""}));
    assert_eq!(tree(r#"A "\"x\"""#), json!({"A": "\"x\""}));
    assert_eq!(tree("A x\\"), json!({"A": "x"}));
}

#[test]
fn a_backslash_swallows_the_next_line_unless_lines_end_in_crlf() {
    assert_eq!(tree("A x\\\nB y"), json!({"A": "x\\\nB y"}));
    assert_eq!(tree("A x\\\rB y"), json!({"A": "x\\\rB y"}));
    assert_eq!(tree("A x\\\r\nB y"), json!({"A": "x\\\r", "B": "y"}));
}

#[test]
fn only_a_comma_that_touches_a_quote_or_bracket_is_dropped() {
    assert_eq!(tree("L\n[,\"a\", \"b\" ,\n],\n\"K\", v"), json!({"L": ["a", "b", ","], "K": "v"}));
}

#[test]
fn a_repeated_key_keeps_its_first_spelling_and_place_and_its_last_value() {
    assert_eq!(tree("Range 1\nB 2\nRANGE").to_string(), r#"{"Range":null,"B":"2"}"#);
    assert_eq!(tree("Имя 1\nИМЯ 2"), json!({"Имя": "2"}));
    let long = "k".repeat(200);
    assert_eq!(tree(&format!("{long} 1\n{} 2", long.to_uppercase())), json!({long: "2"}));
}

#[test]
fn letters_that_only_resemble_each_other_are_different_keys() {
    for (a, b) in [("ß", "SS"), ("ı", "I"), ("İ", "i"), ("ſ", "S"), ("ς", "Σ"), ("µ", "Μ"), ("\u{212a}", "k")] {
        assert!(!keys_match(a, b) && !keys_match(b, a), "{a} {b}");
    }
    assert!(keys_match("é", "É"));
}

#[test]
fn a_block_on_the_next_line_belongs_to_the_key_and_replaces_its_string() {
    assert_eq!(tree("A 1\n[\n x y\n {\n B 2\n }\n []\n]"), json!({"A": ["x y", {"B": "2"}, []]}));
    assert_eq!(tree("A \"x\" // c\n{ B \"1\" }"), json!({"A": {"B": "1"}}));
    assert_eq!(tree("A [\n{\nB 1\n}"), json!({"A": {"B": "1"}}));
}

#[test]
fn a_detached_block_spills_into_the_enclosing_dictionary() {
    assert_eq!(tree("A\n\n{\nB 1\n}\nC\n// c\n[\nlost\n]"), json!({"A": null, "B": "1", "C": null}));
    assert_eq!(tree("O\n{\nA\n\n{\nB 1\n}\nC 2\n}"), json!({"O": {"A": null, "B": "1"}, "C": "2"}));
    assert_eq!(tree("A\r\r\n{\r\nB 1\r\n}"), json!({"A": null, "B": "1"}));
}

#[test]
fn braces_around_a_whole_file_are_harmless() {
    assert_eq!(tree("{\nA 1\n}"), json!({"A": "1"}));
}

#[test]
fn a_list_takes_the_values_of_keys_when_brackets_disagree() {
    assert_eq!(tree("L\n[\n{\n{\n}\nK v\nFlag\n}\n]"), json!({"L": [{}, "v"]}));
}

#[test]
fn what_is_never_closed_takes_the_rest_of_the_file() {
    assert_eq!(tree("A \"x\nB 1"), json!({"A": "x\nB 1"}));
    assert_eq!(tree("A\n{ X 1 }\nB 2"), json!({"A": {"X": "1 }", "B": "2"}}));
}

use crate::mistakes;

#[test]
fn each_mistake_is_reported_on_its_own_line() {
    for (text, line, code) in [
        ("A 1\nB x\\q", 2, "bad-escape"),
        ("A 1\nB x\\\nC 2", 2, "bad-escape"),
        ("A 1\nB \"x\nC 2", 2, "unclosed-quote"),
        ("A 1\n\n]", 3, "stray-bracket"),
        ("A\n{\nB 1\n", 2, "unclosed-block"),
        ("A \"x\ny\"\na 2\n\n\nB", 3, "duplicate-key"),
        ("A\n\n{\n}", 3, "detached-block"),
        ("A\n// why\n[\n]", 3, "detached-block"),
        ("A 1\nB [1, 2]", 2, "bracket-as-text"),
        ("A []", 1, "bracket-as-text"),
        ("A 2\n[\n]", 1, "replaced-value"),
        ("A \"Big\" red hat", 1, "text-after-quote"),
        ("A 1\nB\u{a0}2", 2, "invisible-character"),
        ("A 1\n\u{feff}B 2", 2, "invisible-character"),
        ("A 1\n# note", 2, "not-a-comment"),
        ("/*\n*/", 2, "not-a-comment"),
        ("A 8 // m", 1, "comment-in-value"),
        ("A 8// m", 1, "comment-in-value"),
        ("A// m", 1, "comment-in-value"),
        ("A=8", 1, "separator"),
        ("A = 8", 1, "separator"),
        ("A: 8", 1, "separator"),
        ("\"A\": 8", 1, "separator"),
        ("A 8,", 1, "stray-comma"),
        ("A\n[\nx,\n]", 3, "stray-comma"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(mistakes(&text.replace('\n', line_end)), [(line, code)], "{text:?} with {line_end:?}");
        }
    }
}

#[test]
fn a_bracket_read_as_text_is_reported_beside_the_error_that_it_causes() {
    assert_eq!(mistakes("A {\nB 1\n}"), [(1, "bracket-as-text"), (3, "stray-bracket")]);
    assert_eq!(mistakes("A\n{ X 1 }"), [(2, "unclosed-block"), (2, "bracket-as-text")]);
}

#[test]
fn ordinary_prose_and_tidy_blocks_are_no_mistake() {
    for text in [
        "Name [EU] Hat [new]",
        "Name [Prototype]",
        "Description See https://example.com, or ask {0},",
        "Description \"a // b\" // c",
        "Face :)",
        "Flag\u{a0}",
        "A\n{ X \"1\" Y \"2\" }",
        "A\n[ \"a\", \"b\" ]",
        "A 1\n\0\0",
    ] {
        assert_eq!(mistakes(text), [], "{text:?}");
    }
}

use bandolier_dat::{Lines, decode, parse};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::{mistakes, tree};

const SAMPLE: &str =
    "// c\r\nA 1,5\r\n\"B\" \"x\\\"y\" // é\r\nL\r\n[\r\n\t{ X \"1\" },\r\n\t(1, 2, 3)\r\n]\r\nИмя #a0b0c0\r\n";
const MARKS: &[&[u8]] = &[b"", b"\xff\xfe", b"\xfe\xff"];
const PIECES: &[&str] = &[
    "\n", "\r", " ", "\t", "\"", "\\", "/", "//", "{", "}", "[", "]", ",", "(", ")", "=", ":", "#", "*/", "a", "1",
    "é", "\u{a0}", "\u{feff}", "\u{2028}", "\u{fffd}", "💣",
];

/// Whatever the bytes, every span can be shown and every lookup can be made.
fn exercise(bytes: &[u8]) -> Result<(), TestCaseError> {
    let text = decode(bytes);
    let Ok(document) = parse(&text) else { return Ok(()) };
    let lines = Lines::new(&text);
    for mistake in document.mistakes() {
        prop_assert!(text.get(mistake.span.clone()).is_some_and(|marked| !marked.is_empty()), "{mistake:?}");
        prop_assert!(lines.span_around(mistake.span.start).contains(&mistake.span.start), "{mistake:?}");
    }
    for entry in document.root.entries() {
        prop_assert!(text.get(entry.span()).is_some());
        prop_assert_eq!(document.root.get(entry.key).map(|node| &node.span), Some(&entry.node.span));
        let node = entry.node;
        _ = (node.number(), node.integer::<u8>(), node.bool(), node.guid(), node.vector(), node.color());
    }
    Ok(())
}

fn any_dict(node: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    btree_map("[a-zя_]{1,5}", node, 0..5).prop_map(|entries| entries.into_iter().collect())
}

fn any_tree() -> impl Strategy<Value = Value> {
    let string = vec(select(PIECES).prop_filter("marks bad bytes", |piece| *piece != "\u{fffd}"), 0..6);
    any_dict(
        string.prop_map(|pieces| Value::from(pieces.concat())).prop_recursive(4, 32, 4, |node| {
            prop_oneof![vec(node.clone(), 0..4).prop_map(Value::from), any_dict(node)]
        }),
    )
}

fn write(value: &Value, line_end: &str) -> String {
    let entry = |(key, node)| format!("{key} {}{line_end}", write(node, line_end));
    match value {
        Value::Object(entries) => format!("{line_end}{{{line_end}{}}}", entries.iter().map(entry).collect::<String>()),
        Value::Array(items) => {
            format!("{line_end}[{}]", items.iter().map(|item| write(item, line_end) + line_end).collect::<String>())
        }
        _ => format!("\"{}\"", value.as_str().unwrap_or_default().replace('\\', r"\\").replace('"', "\\\"")),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_bytes_are_read_safely(mark in select(MARKS), bytes in vec(any::<u8>(), 0..200)) {
        exercise(&[mark, &bytes].concat())?;
    }

    #[test]
    fn any_jumble_of_syntax_is_read_safely(pieces in vec(select(PIECES), 0..40)) {
        exercise(pieces.concat().as_bytes())?;
    }

    #[test]
    fn a_damaged_file_is_read_safely(edits in vec((any::<Index>(), 0..4usize, select(PIECES)), 1..6)) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..(start + removed).min(bytes.len()), piece.bytes());
        }
        exercise(&bytes)?;
    }

    #[test]
    fn a_written_tree_reads_back_with_no_mistakes(value in any_tree(), line_end in select(&["\n", "\r\n", "\r"][..])) {
        let text = write(&value, line_end);
        prop_assert_eq!(tree(&text), value);
        prop_assert_eq!(mistakes(&text), []);
    }
}

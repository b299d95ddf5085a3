use bandolier_dat::{Node, parse};

fn read<T>(value: &str, lookup: impl Fn(&Node<'_>) -> Option<T>) -> Option<T> {
    parse(&format!("Key {value}")).ok()?.root.get("KEY").and_then(lookup)
}

#[test]
fn numbers_skip_commas_and_padding() {
    for (text, number) in [(".5", 0.5), ("5.", 5.0), ("+007", 7.0), ("1e2", 100.0), ("-2 \t", -2.0), ("0,75", 75.0)] {
        assert_eq!(read(text, |node| node.number()), Some(number), "{text}");
    }
    assert_eq!(read("-Infinity", |node| node.number()), Some(f32::NEG_INFINITY));
    assert!(read("NaN", |node| node.number()).unwrap().is_nan());
    for zero in ["-0", "-1e-60"] {
        assert_eq!(read(zero, |node| node.number()).unwrap().to_bits(), 0);
    }
}

#[test]
fn other_spellings_are_not_numbers() {
    for text in [
        "",
        ",5",
        "1.000,5",
        "1 000",
        "1_000",
        "0x10",
        "2.5f",
        "5%",
        "- 5",
        "1e",
        "８",
        "8\u{a0}",
        "1e39",
        "nan",
        "inf",
        "+Infinity",
    ] {
        assert_eq!(read(text, |node| node.number()), None, "{text}");
    }
}

#[test]
fn integers_are_never_rounded_or_wrapped() {
    for (text, whole) in [
        ("4.0", Some(4)),
        ("1.5e1", Some(15)),
        ("-0", Some(0)),
        ("5.5", None),
        ("256", None),
        ("-1", None),
        ("NaN", None),
    ] {
        assert_eq!(read(text, |node| node.integer::<u8>()), whole, "{text}");
    }
    assert_eq!(read("1e30", |node| node.integer::<i64>()), None);
}

#[test]
fn bools_are_words_or_exact_single_characters() {
    for (text, value) in [
        ("TRUE ", Some(true)),
        ("y", Some(true)),
        ("0", Some(false)),
        ("yes", None),
        ("Y", None),
        ("1 ", None),
        ("", None),
    ] {
        assert_eq!(read(text, |node| node.bool()), value, "{text}");
    }
}

#[test]
fn guids_take_dashes_and_brackets() {
    let (plain, dashed) = ("000102030405060708090A0B0c0d0e0f", "00010203-0405-0607-0809-0a0b0c0d0e0f");
    for text in [format!("{plain} "), dashed.into(), format!("{{{dashed}}}"), format!("({dashed})")] {
        assert_eq!(read(&text, |node| node.guid()), Some(std::array::from_fn(|index| index as u8)), "{text}");
    }
    for text in [format!("{{{plain}}}"), format!("({plain})"), format!("urn:uuid:{dashed}"), plain[1..].into()] {
        assert_eq!(read(&text, |node| node.guid()), None, "{text}");
    }
}

#[test]
fn vectors_are_three_numbers_or_a_dictionary() {
    assert_eq!(read("(1, -2, .5) m", |node| node.vector()), Some([1.0, -2.0, 0.5]));
    assert_eq!(read("1,2,3,4", |node| node.vector()), Some([1.0, 2.0, 34.0]));
    assert_eq!(read("\n{\nX 1\nZ bad\n}", |node| node.vector()), Some([1.0, 0.0, 0.0]));
    for text in ["1, 2", "(1, 2, 3", "(", "1, x, 3"] {
        assert_eq!(read(text, |node| node.vector()), None, "{text}");
    }
}

#[test]
fn colours_are_six_hex_digits_or_a_dictionary() {
    assert_eq!(read("#10A0ff", |node| node.color()), Some([16, 160, 255]));
    assert_eq!(read("\n{\nR 9\nG 300\n}", |node| node.color()), Some([9, 0, 0]));
    for text in ["#fff", "10a0ff ", "+0a0ff", "red"] {
        assert_eq!(read(text, |node| node.color()), None, "{text}");
    }
}

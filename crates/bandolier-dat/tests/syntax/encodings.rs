use bandolier_dat::decode;

use crate::mistakes;

const TEXT: &str = "ID 7\r\nName Каска 🪖";

#[test]
fn a_byte_order_mark_selects_the_encoding_and_is_dropped() {
    let marked = format!("\u{feff}{TEXT}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [TEXT.into(), marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(decode(&bytes), TEXT);
    }
}

#[test]
fn a_legacy_code_page_is_reported_once_where_it_first_shows() {
    assert_eq!(mistakes(&decode(b"ID 7\nName Caf\xe9\nDescription \xfc")), [(2, "encoding")]);
}

#[test]
fn utf16_without_a_mark_is_named_as_the_cause() {
    let bytes: Vec<_> = "A = 1\nB 2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(mistakes(&decode(&bytes)), [(1, "encoding")]);
}

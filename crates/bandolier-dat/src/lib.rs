//! Reads the syntax of Unturned-format item files (`.dat` and `.asset`).
//!
//! A file is a [`Dict`] of [`Node`]s. [`parse`] builds the tree that the game builds, however broken the text, and
//! lists each [`Mistake`] at the place where it was made. Values stay text until a lookup gives them a type.
//!
//! ```
//! let text = bandolier_dat::decode(b"Range 8\r\nExplosive\r\nFuse_Length 4 // seconds\r\n");
//! let document = bandolier_dat::parse(&text)?;
//!
//! assert_eq!(document.root.get("range").and_then(|node| node.number()), Some(8.0));
//! assert!(document.root.contains("Explosive"));
//!
//! // An unquoted value runs to the end of its line, so this one is no number.
//! assert_eq!(document.root.get("Fuse_Length").and_then(|node| node.number()), None);
//! let mistake = &document.mistakes()[0];
//! assert_eq!(mistake.kind.code(), "comment-in-value");
//! assert_eq!(bandolier_dat::Lines::new(&text).line_of(mistake.span.start), 3);
//! # Ok::<(), bandolier_dat::Mistake>(())
//! ```

mod build;
mod key;
mod mistake;
mod scan;
mod slips;
mod text;
mod tree;
mod value;

pub use build::{Document, parse};
pub use key::keys_match;
pub use mistake::{Mistake, MistakeKind};
pub use text::{Lines, Span, decode, pasted_character_hint, printable};
pub use tree::{Dict, Entry, Node, Value};
pub use value::{parse_bool, parse_color, parse_guid, parse_number};

/// The longest text that [`parse`] accepts, in bytes: 4 MiB.
pub const MAX_BYTES: usize = 4 << 20;

/// The most keys and list items in one file. A block counts as four. This holds the memory that a tree takes to less
/// than 20 times [`MAX_BYTES`].
pub const MAX_NODES: usize = 300_000;

/// The most blocks that may lie one inside another.
pub const MAX_DEPTH: usize = 64;

/// The most errors, and the most slips, that are listed for one file.
pub const MAX_MISTAKES: usize = 100;

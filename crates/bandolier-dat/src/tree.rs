//! The tree of a file.

use std::borrow::Cow;

use indexmap::IndexMap;
use indexmap::map::Entry as Slot;
use serde::{Serialize, Serializer};

use crate::Span;
use crate::key::{Key, Query};

/// A value, and where it was written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node<'a> {
    /// What it holds.
    pub value: Value<'a>,
    /// A string with its quotes, a block's opening bracket, or the key that has no value.
    pub span: Span,
}

/// What a node holds. It serialises as null, a string, a sequence or a map.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// A key alone on its line.
    None,
    /// A string, with its escapes resolved.
    Text(Cow<'a, str>),
    /// A `[ ]` block.
    List(Vec<Node<'a>>),
    /// A `{ }` block.
    Dict(Box<Dict<'a>>),
}

impl<'a> Node<'a> {
    /// Its string, if it is one.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Its items, if it is a list.
    pub fn list(&self) -> Option<&[Node<'a>]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// Its dictionary, if it is one.
    pub fn dict(&self) -> Option<&Dict<'a>> {
        match &self.value {
            Value::Dict(dict) => Some(dict),
            _ => None,
        }
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(to)
    }
}

/// Keys and their nodes, in file order. Keys match whatever their letter case.
#[derive(Clone, Debug, Default)]
pub struct Dict<'a>(IndexMap<Key<'a>, (Span, Node<'a>)>);

/// One key of a [`Dict`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<'d> {
    /// The key, as it was first spelled.
    pub key: &'d str,
    /// Where the key was last written.
    pub key_span: Span,
    /// What it holds.
    pub node: &'d Node<'d>,
}

impl Entry<'_> {
    /// From the start of the key to the end of its string or opening bracket.
    pub fn span(&self) -> Span {
        self.key_span.start..self.node.span.end
    }
}

impl<'a> Dict<'a> {
    /// The node of `key`.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.0.get(&Query(key)).map(|(_, node)| node)
    }

    /// The node of `key`, with the key's spelling and place.
    pub fn entry(&self, key: &str) -> Option<Entry<'_>> {
        self.0.get_key_value(&Query(key)).map(entry)
    }

    /// Whether `key` is there, whatever it holds. This is how a flag is read.
    pub fn contains(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Every entry, in the order in which the keys first appear.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        self.0.iter().map(entry)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    /// Sets a key. If it was set before, returns where.
    pub(crate) fn insert(&mut self, key: Cow<'a, str>, key_span: Span, node: Node<'a>) -> Option<Span> {
        match self.0.entry(Key(key)) {
            Slot::Occupied(mut slot) => Some(slot.insert((key_span, node)).0),
            Slot::Vacant(slot) => {
                slot.insert((key_span, node));
                None
            }
        }
    }
}

fn entry<'d>((key, (key_span, node)): (&'d Key<'d>, &'d (Span, Node<'d>))) -> Entry<'d> {
    Entry { key: &key.0, key_span: key_span.clone(), node }
}

impl Serialize for Dict<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.entries().map(|entry| (entry.key, entry.node)))
    }
}

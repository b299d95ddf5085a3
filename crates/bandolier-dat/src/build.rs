//! From tokens to the tree.

use std::mem;

use crate::mistake::Log;
use crate::scan::{Block, Scanner, Text, Token};
use crate::{Dict, MAX_BYTES, MAX_DEPTH, MAX_NODES, Mistake, MistakeKind, Node, Span, Value, slips};

/// A parsed file.
#[derive(Clone, Debug)]
pub struct Document<'a> {
    /// The top-level dictionary.
    pub root: Dict<'a>,
    source: &'a str,
    log: Log,
}

impl Document<'_> {
    /// Finds the file's errors and slips, in file order: at most [`MAX_MISTAKES`](crate::MAX_MISTAKES) of each.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let mut log = self.log.clone();
        match slips::nul_bytes(self.source) {
            // Whatever else is wrong follows from this. One error stays, to show that the game logs some.
            Some(mistake) => {
                log.slips = vec![mistake];
                log.errors.truncate(1);
            }
            None => slips::find(self.source, &self.root, &mut log),
        }
        let mut mistakes = [log.errors, log.slips].concat();
        mistakes.sort_by_key(|mistake| mistake.span.start);
        mistakes
    }
}

/// Builds the tree of `text`, recovering from every mistake as the game does.
///
/// # Errors
///
/// Only for text that is past [`MAX_BYTES`], [`MAX_NODES`] or [`MAX_DEPTH`].
pub fn parse(text: &str) -> Result<Document<'_>, Mistake> {
    if text.len() > MAX_BYTES {
        return Err(Mistake { kind: MistakeKind::TooLarge, span: 0..0 });
    }
    let mut scanner = Scanner::new(text);
    let mut builder = Builder { next: scanner.next_token()?, scanner, depth: 0, nodes: 0 };
    let root = builder.dict(None)?;
    Ok(Document { root, source: text, log: builder.scanner.log })
}

struct Builder<'a> {
    scanner: Scanner<'a>,
    next: Token<'a>,
    depth: usize,
    nodes: usize,
}

impl<'a> Builder<'a> {
    fn advance(&mut self) -> Result<Token<'a>, Mistake> {
        let after = self.scanner.next_token()?;
        Ok(mem::replace(&mut self.next, after))
    }

    fn count(&mut self, nodes: usize, span: &Span) -> Result<(), Mistake> {
        self.nodes += nodes;
        if self.nodes > MAX_NODES {
            Err(Mistake { kind: MistakeKind::TooManyNodes, span: span.clone() })
        } else {
            Ok(())
        }
    }

    /// Reads entries up to the closing bracket. The root has no `opening` bracket, and never ends early.
    fn dict(&mut self, opening: Option<&Span>) -> Result<Dict<'a>, Mistake> {
        let mut dict = Dict::default();
        loop {
            match self.advance()? {
                Token::Pair { key, value } => {
                    let node = self.node_of_key(&key, value)?;
                    if let Some(earlier) = dict.insert(key.text, key.span.clone(), node) {
                        self.scanner.log.add(MistakeKind::DuplicateKey { earlier }, key.span);
                    } else {
                        self.count(1, &key.span)?;
                    }
                }
                Token::Close(Block::Dict) if opening.is_some() => return Ok(dict),
                Token::End => {
                    if let Some(span) = opening {
                        self.scanner.log.add(MistakeKind::UnclosedBlock('{'), span.clone());
                    }
                    return Ok(dict);
                }
                Token::Open { .. } | Token::Close(_) | Token::Item(_) => {}
            }
        }
    }

    fn node_of_key(&mut self, key: &Text<'a>, value: Option<Text<'a>>) -> Result<Node<'a>, Mistake> {
        if let Token::Open { block, span, adjacent } = &self.next {
            let (block, span) = (*block, span.clone());
            if *adjacent {
                if let Some(value) = value {
                    self.scanner.log.add(MistakeKind::ValueReplacedByBlock, value.span);
                }
                self.advance()?;
                return self.block(block, span);
            }
            self.scanner.log.add(MistakeKind::DetachedBlock(block.opener()), span);
        }
        Ok(value.map_or_else(|| Node { value: Value::None, span: key.span.clone() }, string))
    }

    fn list(&mut self, opening: &Span) -> Result<Vec<Node<'a>>, Mistake> {
        let mut items = Vec::new();
        loop {
            match self.advance()? {
                Token::Item(text) | Token::Pair { value: Some(text), .. } => {
                    self.count(1, &text.span)?;
                    items.push(string(text));
                }
                Token::Open { block, span, .. } => items.push(self.block(block, span)?),
                Token::Close(Block::List) => return Ok(items),
                Token::End => {
                    self.scanner.log.add(MistakeKind::UnclosedBlock('['), opening.clone());
                    return Ok(items);
                }
                Token::Close(Block::Dict) | Token::Pair { value: None, .. } => {}
            }
        }
    }

    fn block(&mut self, block: Block, span: Span) -> Result<Node<'a>, Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake { kind: MistakeKind::TooDeep, span });
        }
        self.count(4, &span)?;
        self.depth += 1;
        let value = match block {
            Block::Dict => {
                let mut dict = self.dict(Some(&span))?;
                dict.shrink_to_fit();
                Value::Dict(Box::new(dict))
            }
            Block::List => Value::List(self.list(&span)?.into_boxed_slice().into_vec()),
        };
        self.depth -= 1;
        Ok(Node { value, span })
    }
}

fn string(text: Text<'_>) -> Node<'_> {
    Node { value: Value::Text(text.text), span: text.span }
}

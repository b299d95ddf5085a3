//! The syntax of item files, through the public API.

mod any_input;
mod encodings;
mod limits;
mod lookups;
mod mistakes;
mod trees;

use bandolier_dat::{Lines, parse};

fn tree(text: &str) -> serde_json::Value {
    serde_json::to_value(parse(text).expect("the text should be within the limits").root).expect("trees are JSON")
}

/// The line and code of each mistake.
fn mistakes(text: &str) -> Vec<(usize, &'static str)> {
    let lines = Lines::new(text);
    let mistakes = parse(text).expect("the text should be within the limits").mistakes();
    mistakes.iter().map(|mistake| (lines.line_of(mistake.span.start), mistake.kind.code())).collect()
}

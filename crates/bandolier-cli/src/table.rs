//! Text in aligned columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::output::printable;

/// For a table in which every column is text.
pub(crate) const NO_NUMBERS: usize = usize::MAX;
/// One very long name should not push every other row off the screen.
const WIDEST: usize = 48;

/// Writes rows of equal length. Columns from `first_number` on are aligned to the right.
pub(crate) fn write(rows: &[impl AsRef<[String]>], first_number: usize, out: &mut impl Write) -> io::Result<()> {
    let mut widths = vec![0; rows.first().map_or(0, |row| row.as_ref().len())];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row.as_ref()) {
            *width = printable(cell).width().clamp(*width, WIDEST);
        }
    }
    for row in rows {
        let pad = |(column, (cell, width)): (usize, (&String, &usize))| {
            let cell = printable(cell);
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column < first_number { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        };
        let cells: Vec<_> = row.as_ref().iter().zip(&widths).enumerate().map(pad).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

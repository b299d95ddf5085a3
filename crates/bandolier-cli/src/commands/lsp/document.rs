//! An open file, and the way between its bytes and the protocol's positions, which count UTF-16 units in a line.

use std::path::PathBuf;

use bandolier::items::{Inspection, Loader};
use bandolier_dat::Span;
use lsp_types::{Position, Range, Uri};

pub(super) struct Document {
    pub(super) uri: Uri,
    pub(super) version: i32,
    pub(super) text: String,
    pub(super) inspection: Inspection,
    /// Where each line starts. LF, CRLF and a lone CR each end one, in the protocol as in the game.
    line_starts: Vec<usize>,
}

impl Document {
    pub(super) fn new(uri: Uri, version: i32, text: String, loader: Loader) -> Self {
        let inspection = loader.inspect(path_of(&uri), &text);
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Self { uri, version, text, inspection, line_starts }
    }

    pub(super) fn range(&self, span: &Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.line_starts[line]..offset].encode_utf16().count() as u32)
    }

    /// Without its line end. Past the last line, it is empty.
    pub(super) fn line(&self, number: u32) -> Span {
        let start = self.line_starts.get(number as usize).copied().unwrap_or(self.text.len());
        start..self.text[start..].find(['\n', '\r']).map_or(self.text.len(), |length| start + length)
    }

    /// A position past the end of its line means the end.
    pub(super) fn offset(&self, position: Position) -> usize {
        let (line, mut units) = (self.line(position.line), 0);
        for (at, c) in self.text[line.clone()].char_indices() {
            if units >= position.character as usize {
                return line.start + at;
            }
            units += c.len_utf16();
        }
        line.end
    }
}

fn path_of(uri: &Uri) -> PathBuf {
    let path = uri.path().as_estr().decode().into_string_lossy();
    // `file:///C:/Mods` has a slash before the drive.
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    PathBuf::from(path.strip_prefix('/').filter(|_| has_drive).unwrap_or(&path))
}

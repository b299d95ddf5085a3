//! Shows a fault in a file as a compiler would: with its line, cause and fix.

use std::io;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use bandolier::items::Diagnostic;

use crate::output::{self, printable};

/// Coloured if `stream` is a terminal that wants colour.
pub(crate) fn renderer_for(stream: &impl RawStream) -> Renderer {
    if AutoStream::choice(stream) == ColorChoice::Never { Renderer::plain() } else { Renderer::styled() }
}

/// Prints to standard error.
pub(crate) fn print<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
    let renderer = renderer_for(&io::stderr());
    for diagnostic in diagnostics {
        output::note(format_args!("{}\n", render(diagnostic, &renderer)));
    }
}

pub(crate) fn render(diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(printable(&diagnostic.cause)).id(diagnostic.code);
    let path = printable(&diagnostic.path);
    let group = match &diagnostic.excerpt {
        Some(excerpt) => {
            let [before, marked, after] = [&excerpt.before, &excerpt.marked, &excerpt.after]
                .map(|part| printable(&part.replace('\t', " ")).into_owned());
            let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            let line = Snippet::source(before + &marked + &after).line_start(diagnostic.line);
            title.element(line.path(path).annotation(mark))
        }
        None => title.element(Origin::path(path).line(diagnostic.line)),
    };
    renderer.render(&[group.element(Level::HELP.message(printable(&diagnostic.fix)))])
}

//! What the editor is told about a document.

use bandolier::items::{self, ItemDef, KeyHelp};
use bandolier::{Rules, TargetKind};
use bandolier_dat::{Dict, MistakeKind, Node, keys_match};
use lsp_types::{
    CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, CompletionTextEdit, Diagnostic, DiagnosticSeverity,
    Documentation, Hover, HoverContents, MarkupContent, MarkupKind, NumberOrString, Position, Range, TextEdit,
    WorkspaceEdit,
};

use super::document::Document;
use crate::output::printable;
use crate::target::Target;

/// Starts the [name](KeyHelp::name) of a key that goes in the `Bandolier` dictionary.
const IN_DICTIONARY: &str = "Bandolier.";

pub(super) fn diagnostic(document: &Document, fault: &items::Diagnostic) -> Diagnostic {
    let span = fault.span.clone().filter(|span| !span.is_empty());
    Diagnostic {
        range: document.range(&span.unwrap_or_else(|| document.line(fault.line as u32 - 1))),
        severity: Some(if fault.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(fault.code.to_owned())),
        source: Some("bandolier".to_owned()),
        message: printable(&fault.message()).into_owned(),
        ..Diagnostic::default()
    }
}

/// For every diagnostic on the lines of `range`, so that the cursor need not be on the very word.
pub(super) fn quick_fixes(document: &Document, range: Range) -> Vec<CodeAction> {
    let lines = range.start.line as usize + 1..=range.end.line as usize + 1;
    let mut actions = Vec::new();
    for fault in document.inspection.diagnostics.iter().filter(|fault| lines.contains(&fault.line)) {
        for repair in &fault.repairs {
            let edit = TextEdit::new(document.range(&repair.span), repair.text.clone());
            actions.push(CodeAction {
                title: repair.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic(document, fault)]),
                edit: Some(WorkspaceEdit::new([(document.uri.clone(), vec![edit])].into())),
                is_preferred: Some(repair.is_certain),
                ..CodeAction::default()
            });
        }
    }
    actions
}

/// The `Asset` block, if the file keeps its keys in one.
fn asset_block<'d>(root: &'d Dict<'d>) -> Option<&'d Dict<'d>> {
    root.get("Asset").and_then(Node::dict)
}

/// The `Bandolier` dictionary, if that is the last of `keys` to start before `offset`.
fn dictionary_before<'d>(keys: &'d Dict<'d>, offset: usize) -> Option<&'d Dict<'d>> {
    let last = keys.entries().filter(|it| it.key_span.start <= offset).max_by_key(|it| it.key_span.start)?;
    last.node.dict().filter(|_| keys_match(last.key, IN_DICTIONARY.trim_end_matches('.')))
}

pub(super) fn hover(document: &Document, position: Position, rules: &Rules) -> Option<Hover> {
    let (root, offset) = (bandolier_dat::parse(&document.text).ok()?.root, document.offset(position));
    let keys = asset_block(&root).unwrap_or(&root);
    let (keys, prefix) = dictionary_before(keys, offset).map_or((keys, ""), |inside| (inside, IN_DICTIONARY));
    let entry = keys.entries().find(|entry| (entry.key_span.start..=entry.span().end).contains(&offset))?;
    let help = document.inspection.keys.iter().find(|help| help.describes(&format!("{prefix}{}", entry.key)))?;
    let mut text = description(help);
    if let Some(radii) = document.inspection.def.as_ref().and_then(|def| lethal_radii(def, rules)) {
        text += &format!("\n\n{radii}");
    }
    Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(document.range(&entry.key_span)) })
}

/// The keys that the item could still have, or the values of the key on this line.
pub(super) fn completions(document: &Document, position: Position) -> Vec<CompletionItem> {
    let (line, cursor) = (document.line(position.line), document.offset(position));
    let Ok(root) = bandolier_dat::parse(&document.text).map(|it| it.root) else { return Vec::new() };
    let typed = document.text[line.start..cursor].trim_start();
    let outer = asset_block(&root).unwrap_or(&root);
    let depth = depth_after(&document.text[..line.start]).checked_sub(asset_block(&root).is_some().into());
    let inner = dictionary_before(outer, line.start).filter(|_| depth == Some(1));
    if typed.starts_with('/') || (depth != Some(0) && inner.is_none()) {
        return Vec::new();
    }
    let word_start = cursor - typed.rsplit([' ', '\t', '"']).next().unwrap_or_default().len();
    let rest = &document.text[cursor..line.end];
    let word = document.range(&(word_start..cursor + rest.find([' ', '\t', '"']).unwrap_or(rest.len())));
    let item = |label: &str, kind| CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(word, label.to_owned()))),
        ..CompletionItem::default()
    };
    let helps = document.inspection.keys.iter().filter(|help| help.name.starts_with(IN_DICTIONARY) == inner.is_some());
    let helps = helps.map(|help| (help.name.trim_start_matches(IN_DICTIONARY), help));
    if let Some((key, _)) = typed.split_once([' ', '\t']) {
        let choices = helps.filter(|(name, _)| keys_match(name, key.trim_matches('"'))).flat_map(|it| &it.1.choices);
        return choices.map(|choice| item(choice, CompletionItemKind::ENUM_MEMBER)).collect();
    }
    let is_elsewhere = |name| inner.unwrap_or(outer).entry(name).is_some_and(|it| !line.contains(&it.key_span.start));
    let key_item = |(rank, (name, help)): (usize, (&str, &KeyHelp))| CompletionItem {
        detail: help.meaning.clone(),
        documentation: Some(Documentation::MarkupContent(markdown(description(help)))),
        // The keys that the rules read come first.
        sort_text: Some(format!("{rank:04}")),
        ..item(name.trim_end_matches('*'), CompletionItemKind::PROPERTY)
    };
    helps.filter(|(name, _)| !is_elsewhere(name)).enumerate().map(key_item).collect()
}

/// How many blocks are open at the end of `text`.
fn depth_after(text: &str) -> usize {
    let mistakes = bandolier_dat::parse(text).map(|document| document.mistakes()).unwrap_or_default();
    mistakes.iter().filter(|mistake| matches!(mistake.kind, MistakeKind::UnclosedBlock(_))).count()
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// A vocabulary's words, with nothing in them that Markdown would make a link or an image.
fn plain(text: &str) -> String {
    printable(text).replace('\\', r"\\").replace('[', r"\[").replace('<', r"\<").replace('`', r"\`")
}

fn description(help: &KeyHelp) -> String {
    let meaning = help.meaning.as_deref().unwrap_or("Unturned reads this key, and Bandolier leaves it to the game");
    let mut text = format!("**{}**: {}.", plain(&help.name), plain(meaning.trim_end_matches('.')));
    if let Some((values, default)) = help.values.as_ref().zip(help.default) {
        text += &format!("\n\nValues: {values}. Default: {default}.");
    }
    if let Some(value) = &help.value {
        text += &format!(" Here: {}.", plain(&value.to_string()));
    }
    text
}

fn lethal_radii(def: &ItemDef, rules: &Rules) -> Option<String> {
    let blast = def.blast()?;
    let [player, zombie] = [TargetKind::Player, TargetKind::Zombie].map(|kind| {
        Target::bare(kind).lethal_radius(rules, blast).map_or("none".into(), |metres| format!("{metres} m"))
    });
    let rules = crate::rules_args::describe(rules);
    Some(format!("Lethal radius under {rules}: {player} for a player without armour, {zombie} for a zombie."))
}

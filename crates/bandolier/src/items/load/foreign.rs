//! Files that share an item file's extension, and are something else.

use bandolier_dat::{Dict, Document};

use super::{item_type, keys, ordinary_keys};
use crate::items::source::{SourceFile, VOCABULARY};
use crate::items::suggest;
use crate::items::vocabulary::Vocabulary;

/// Unturned names a translation, or its folder, after one of Steam's languages.
const LANGUAGES: &str = "Arabic Brazilian Bulgarian Chinese Czech Danish Dutch Finnish French German Greek Hungarian \
    Indonesian Italian Japanese Korean Koreana Latam Norwegian Polish Portuguese Romanian Russian SChinese Spanish \
    Swedish TChinese Thai Turkish Ukrainian Vietnamese";

/// Whether the start of a file shows Unity's YAML, or binary data such as a map's terrain.
pub(in crate::items) fn has_other_syntax(start: &str) -> bool {
    start.starts_with("%YAML") || start.contains(|c| matches!(c, '\u{1}'..='\u{8}'))
}

/// Whether a file is Unity's, binary or a translation. Not even its syntax is checked.
pub(in crate::items) fn is_foreign(file: &SourceFile, vocabulary: &Vocabulary) -> bool {
    if file.file_name() == VOCABULARY {
        return false;
    }
    let is_asset = file.file_name().to_ascii_lowercase().ends_with(".asset");
    let has_other_syntax = has_other_syntax(&file.text);
    if !has_other_syntax && !is_asset && !is_translation(file) {
        return false;
    }
    let Ok(Document { root, .. }) = bandolier_dat::parse(&file.text) else { return has_other_syntax };
    !item_type::is_meant_as_item(&root, vocabulary) && (has_other_syntax || !has_keys_of_assets(&root, is_asset))
}

fn is_translation(file: &SourceFile) -> bool {
    let is_language = |name: &str| LANGUAGES.split_whitespace().any(|language| language.eq_ignore_ascii_case(name));
    let is_english_folder = file.folder_name().is_some_and(|name| name.eq_ignore_ascii_case("English"));
    is_language(file.stem())
        || is_english_folder
        || file.parts_from_end().any(|part| part.eq_ignore_ascii_case("Localization") || is_language(part))
}

/// A translation may have any word as a key, so only an `.asset` is given the benefit of the doubt.
fn has_keys_of_assets(root: &Dict<'_>, is_asset: bool) -> bool {
    let own = ordinary_keys(root);
    let is_known = |key: &str| suggest::nearest(key, keys::OF_ANY_ITEM.iter().map(|known| known.name)).is_some();
    let has_header = root.contains("Metadata") || root.contains(keys::GUID.name);
    has_header || (is_asset && (own.entries().len() == 0 || own.entries().take(100).any(|entry| is_known(entry.key))))
}

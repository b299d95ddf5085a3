//! What an editor shows about the keys of one file.

use super::keys::{self, Key, Kind};
use super::scope::Scope;
use super::{Setting, SettingValue, identity, names};
use crate::items::key_set::with_numbers_of;
use crate::items::vocabulary::Vocabulary;

/// A key that works on one item.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyHelp {
    /// The key in its usual spelling. A numbered key has the number 0, and a family of keys ends in `*`. One in the
    /// `Bandolier` dictionary starts with `Bandolier.`.
    pub name: String,
    /// What it does. Unknown for a key that only Unturned reads.
    pub meaning: Option<String>,
    /// The values that it takes, in words, such as `0 to 1000`. Known for the keys that the rules read.
    pub values: Option<String>,
    /// Its default, as a file would spell it or in words.
    pub default: Option<&'static str>,
    /// The value in effect on this item.
    pub value: Option<SettingValue>,
    /// Every value that it takes, if they are names.
    pub choices: Vec<String>,
}

impl KeyHelp {
    /// Whether `key`, as a file has it, is this key or one of its family.
    pub fn describes(&self, key: &str) -> bool {
        let name = with_numbers_of(&crate::items::key_set::with_numbers_hidden(&self.name), key).to_lowercase();
        name.strip_suffix('*').map_or(key.to_lowercase() == name, |start| key.to_lowercase().starts_with(start))
    }

    fn of_name(name: &str, meaning: Option<String>) -> Self {
        let name = with_numbers_of(name, "");
        Self { name, meaning, values: None, default: None, value: None, choices: Vec::new() }
    }

    fn of_key(key: &Key, type_name: Option<&str>, vocabulary: &Vocabulary) -> Self {
        let choices: Vec<&str> = match key.kind {
            Kind::Bool => vec!["true", "false"],
            Kind::Choice(choices) => choices.to_vec(),
            Kind::Name if key.name == keys::TYPE.name => {
                let added = vocabulary.types().filter(|name| names::usual(name, names::item_types()).is_none());
                Vec::from_iter(names::item_types()).into_iter().chain(added).collect()
            }
            Kind::Name => {
                let built_in =
                    type_name.and_then(identity::useable_of_type).map_or(names::USEABLES.to_vec(), |it| vec![it]);
                built_in.into_iter().chain(vocabulary.useables()).collect()
            }
            _ => Vec::new(),
        };
        Self {
            values: Some(key.kind.to_string()),
            default: Some(key.default),
            choices: choices.into_iter().map(str::to_owned).collect(),
            ..Self::of_name(key.name, Some(key.meaning.to_owned()))
        }
    }
}

/// For a file that has no `Type` yet.
pub(super) fn of_any_item(vocabulary: &Vocabulary) -> Vec<KeyHelp> {
    keys::OF_ANY_ITEM.iter().map(|key| KeyHelp::of_key(key, None, vocabulary)).collect()
}

pub(super) fn of_item(scope: &Scope<'_>, settings: &[Setting]) -> Vec<KeyHelp> {
    let type_name = scope.def.type_name.as_str();
    let help = |name: &str| {
        // `Range` is in the table twice, and the meaning tells which one was read.
        let read = settings.iter().find(|setting| setting.key == name).and_then(|setting| {
            let key = keys::all().find(|key| key.name == name && key.meaning == setting.meaning)?;
            Some(KeyHelp {
                value: Some(setting.value.clone()),
                ..KeyHelp::of_key(key, Some(type_name), scope.vocabulary)
            })
        });
        read.unwrap_or_else(|| {
            KeyHelp::of_name(name, scope.vocabulary.key(type_name, name).map(|key| key.meaning.clone()))
        })
    };
    scope.working().into_iter().map(help).collect()
}

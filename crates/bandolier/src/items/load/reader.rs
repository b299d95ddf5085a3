//! Looks keys up, applies their defaults and limits, and records what came of each.

use bandolier_dat::{Dict, Entry};

use super::keys::{self, Key, Kind};
use super::report::{Fault, Report};
use super::values::{self, Reading};
use super::{Setting, SettingValue, names};
use crate::Millis;
use crate::items::{Diagnostic, Effect, Rgb, suggest};

pub(super) struct Reader<'d> {
    pub(super) dict: &'d Dict<'d>,
    pub(super) report: Report<'d>,
    settings: Vec<Setting>,
}

impl<'d> Reader<'d> {
    pub(super) fn new(dict: &'d Dict<'d>, report: Report<'d>) -> Self {
        Self { dict, report, settings: Vec::new() }
    }

    pub(super) fn finish(self) -> (Vec<Diagnostic>, Vec<Setting>) {
        (self.report.finish(), self.settings)
    }

    pub(super) fn entry(&self, key: &Key) -> Option<Entry<'d>> {
        match key.name.split_once('.') {
            Some((dictionary, name)) => self.dict.get(dictionary)?.dict()?.entry(name),
            None => self.dict.entry(key.name),
        }
    }

    /// The keys that have been looked up, present or not.
    pub(super) fn keys_read(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.settings.iter().map(|setting| setting.key)
    }

    /// Notes the value in effect, in place of any noted before.
    pub(super) fn record(&mut self, key: &Key, value: SettingValue) {
        self.record_from(key, value, self.entry(key).is_some());
    }

    pub(super) fn record_from(&mut self, key: &Key, value: SettingValue, is_in_file: bool) {
        let setting = Setting { key: key.name, value, is_default: !is_in_file, meaning: key.meaning };
        match self.settings.iter_mut().find(|known| known.key == key.name) {
            Some(known) => *known = setting,
            None => self.settings.push(setting),
        }
    }

    /// Warns on the line of the first of `keys` that the file has.
    pub(super) fn warn_at(&mut self, keys: &[&Key], fault: Fault) {
        let span = keys.iter().find_map(|key| self.entry(key)).map_or(0..0, |entry| entry.span());
        self.report.warn(span, fault);
    }

    /// Gives a fault the repair of adding a line above the item's `Type`.
    pub(super) fn adding(&self, fault: Fault, line: &str, is_certain: bool) -> Fault {
        let Some(start) = self.entry(&keys::TYPE).map(|entry| entry.key_span.start) else { return fault };
        let Some(indent) = self.report.indent_before(start) else { return fault };
        fault.replace(start..start, format!("{line}\n{indent}"), is_certain).titled(format!("Add `{line}`"))
    }

    fn read<T: Copy>(
        &mut self,
        key: &Key,
        default: T,
        parse: impl FnOnce(&Entry<'_>) -> Reading<T>,
        show: impl FnOnce(T) -> SettingValue,
    ) -> T {
        let entry = self.entry(key);
        let (value, fault) = entry.as_ref().map_or((None, None), parse);
        let value = value.unwrap_or(default);
        let shown = show(value);
        if let (Some(entry), Some(fault)) = (&entry, fault) {
            let outcome = match key.kind {
                Kind::Flag => format!(", so `{}` is on", key.name),
                _ => format!(", so `{}` is {shown}", key.inner_name()),
            };
            match self.report.mistake_in(&entry.span()).filter(|_| fault.code == "bad-value") {
                Some(mistake) => mistake.cause += &outcome,
                None => self.report.warn(entry.node.span.clone(), Fault { cause: fault.cause + &outcome, ..fault }),
            }
        }
        self.record_from(key, shown, entry.is_some());
        value
    }

    pub(super) fn flag(&mut self, key: &Key) -> bool {
        self.read(key, false, values::flag, SettingValue::Bool)
    }

    pub(super) fn bool(&mut self, key: &Key) -> bool {
        self.bool_or(key, fixed_default(key))
    }

    pub(super) fn bool_or(&mut self, key: &Key, default: bool) -> bool {
        self.read(key, default, values::bool, SettingValue::Bool)
    }

    pub(super) fn number(&mut self, key: &Key) -> f32 {
        self.number_or(key, fixed_default(key))
    }

    pub(super) fn number_or(&mut self, key: &Key, default: f32) -> f32 {
        let (Kind::Number(min, max) | Kind::NumberOrZero(min, max)) = key.kind else { wrong_kind(key) };
        let parse = |entry: &Entry<'_>| {
            let (number, fault) = values::number(entry, min, max);
            let is_zero = matches!(key.kind, Kind::NumberOrZero(..)) && entry.node.number().is_none();
            // An infinitely negative fuse means no more than any other negative one.
            (if is_zero { Some(0.0) } else { number.map(|number| number.max(f32::MIN)) }, fault)
        };
        self.read(key, default.clamp(min, max), parse, SettingValue::Number)
    }

    pub(super) fn length(&mut self, key: &Key) -> Millis {
        Millis::from_seconds(self.number(key))
    }

    /// A length that has no default. A malformed one is as good as none.
    pub(super) fn optional_length(&mut self, key: &Key) -> Option<Millis> {
        let Kind::Number(min, max) = key.kind else { wrong_kind(key) };
        let parse = |entry: &Entry<'_>| {
            let (number, fault) = values::number(entry, min, max);
            (number.map(Some), fault)
        };
        let seconds = self.read(key, None, parse, |it| it.map_or(SettingValue::None, SettingValue::Number));
        seconds.map(Millis::from_seconds)
    }

    pub(super) fn whole<T: TryFrom<u16>>(&mut self, key: &Key) -> T {
        T::try_from(self.whole_or(key, fixed_default(key))).unwrap_or_else(|_| wrong_kind(key))
    }

    pub(super) fn whole_or(&mut self, key: &Key, default: u16) -> u16 {
        let Kind::Whole(min, max) = key.kind else { wrong_kind(key) };
        self.read(key, default, |entry| values::whole(entry, min, max), |whole| SettingValue::Whole(whole.into()))
    }

    pub(super) fn vector_or(&mut self, key: &Key, default: [f32; 3]) -> [f32; 3] {
        let Kind::Vector(min, max) = key.kind else { wrong_kind(key) };
        self.read(key, default, |entry| values::vector(entry, min, max), SettingValue::Vector)
    }

    pub(super) fn color_or(&mut self, key: &Key, default: Rgb) -> Rgb {
        self.read(key, default, values::color, |color| SettingValue::Text(color.to_string()))
    }

    pub(super) fn effect(&mut self, key: &Key) -> Option<Effect> {
        self.read(key, None, values::effect, |effect| match effect {
            Some(Effect::Legacy(id)) => SettingValue::Whole(id.into()),
            Some(Effect::Guid(guid)) => SettingValue::Text(guid.to_string()),
            None => SettingValue::None,
        })
    }

    pub(super) fn choice(&mut self, key: &Key) -> &'static str {
        self.choice_or(key, key.default)
    }

    pub(super) fn choice_or(&mut self, key: &Key, default: &'static str) -> &'static str {
        let Kind::Choice(choices) = key.kind else { wrong_kind(key) };
        let choice = self.entry(key).and_then(|entry| self.choose(key, &entry, choices)).unwrap_or(default);
        self.record(key, SettingValue::Text(choice.to_owned()));
        choice
    }

    fn choose(&mut self, key: &Key, entry: &Entry<'_>, choices: &[&'static str]) -> Option<&'static str> {
        let text = entry.node.text().unwrap_or_default().trim();
        let number = text.parse::<i32>().ok();
        // Only these lists are in the order of the game's numbers.
        let is_numbered = choices == names::RARITIES || choices == names::TIERS;
        let by_number = number.filter(|_| is_numbered).and_then(|number| choices.get(usize::try_from(number).ok()?));
        let choice = names::usual(text, choices.iter().copied()).or(by_number.copied());
        if choice.is_none() {
            let fix = format!("write one of {}", choices.join(", "));
            let mut fault = values::malformed(entry, &format!("a known `{}`", key.name), fix);
            if let Some(near) = suggest::nearest(text, choices.iter().copied()) {
                fault = fault.with_fix(format!("write `{near}`")).maybe_write(entry.node, near);
            }
            match number {
                Some(_) => self.report.warn(entry.node.span.clone(), fault),
                None => self.report.reject(Some(entry.node.span.clone()), fault),
            }
        }
        choice
    }
}

fn fixed_default<T: std::str::FromStr>(key: &Key) -> T {
    key.default.parse().unwrap_or_else(|_| wrong_kind(key))
}

/// A fault in the loader that no file can cause, and that loading the starter pack would show.
fn wrong_kind(key: &Key) -> ! {
    unreachable!("`{}` should be read as the table of keys declares it", key.name)
}

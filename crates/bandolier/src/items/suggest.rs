//! Finds the names that a mistyped one was meant to be.

/// The candidates within a few keystrokes of `word`, nearest first. Letter case is ignored.
pub(super) fn near<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Vec<&'c str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = (length / 4).clamp(1, 3);
    let mut found: Vec<_> = candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    found.sort_by_key(|&(distance, _)| distance);
    found.into_iter().map(|(_, candidate)| candidate).collect()
}

/// The candidate nearest to `word`, if any is near and does not mean the opposite.
pub(super) fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    near(word, candidates).into_iter().find(|candidate| !are_opposites(word, candidate))
}

/// Whether two names differ by a negation, as `Unlocked` and `Locked` do, or by a pair such as `Min` and `Max`.
fn are_opposites(a: &str, b: &str) -> bool {
    const PAIRS: [(&str, &str); 6] = [
        ("min", "max"),
        ("enable", "disable"),
        ("upper", "lower"),
        ("allow", "disallow"),
        ("can", "cant"),
        ("can", "cannot"),
    ];
    let (a, b) = (a.to_lowercase(), b.to_lowercase());
    let has = |name: &str, word: &str| name.split('_').any(|it| it == word);
    let opposes = |a: &str, b: &str| {
        let distance = strsim::osa_distance(a, b);
        let mut word_starts = [0].into_iter().chain(a.match_indices('_').map(|(at, _)| at + 1));
        let is_negated_at = |at: usize| {
            ["un", "in", "non", "non_", "no", "no_", "not_", "dis", "anti"].iter().any(|negation| {
                let plain = a[at..].strip_prefix(negation).map(|rest| format!("{}{rest}", &a[..at]));
                plain.is_some_and(|plain| strsim::osa_distance(&plain, b) + negation.len() <= distance)
            })
        };
        word_starts.any(is_negated_at) || PAIRS.iter().any(|(one, other)| has(a, one) && has(b, other) && !has(b, one))
    };
    opposes(&a, &b) || opposes(&b, &a)
}

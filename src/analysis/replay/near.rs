//! The names that a user may have meant.

const MAX_NEAR: usize = 5;

/// From 0 to 1. A slip of two letters in a short word is above it.
const MIN_LIKENESS: f64 = 0.6;

/// Those that hold `typed` or are spelled much like it, the likeliest first. Equals keep their order.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let last_part = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        match name.contains(&typed) {
            true => 1.0,
            false => strsim::normalized_damerau_levenshtein(&last_part(&typed), &last_part(&name)),
        }
    };
    let mut near: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    near.retain(|(likeness, _)| *likeness >= MIN_LIKENESS);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(MAX_NEAR).map(|(_, name)| name).collect()
}

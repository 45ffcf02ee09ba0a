//! Numbers as they stand in a finding or a piece of advice.

pub fn times(count: u64) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{} times", number(count)),
    }
}

/// `1 session`, `1,204 sessions`.
pub fn count(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub fn number(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", number(value / 1000), value % 1000) }
}

/// To two or three digits, which is as much as an estimate bears.
pub fn tokens(tokens: u64) -> String {
    let step = if tokens < 1000 {
        10
    } else if tokens < 10_000 {
        100
    } else {
        1000
    };
    format!("{} tokens", number((tokens + step / 2) / step * step))
}

pub fn dollars(usd: f64) -> String {
    if usd < 0.005 { "under $0.01".to_owned() } else { format!("${usd:.2}") }
}

/// Rounded down, so that 79.6% is not shown as the 80% at which a tier begins.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9) as u64)
}

pub fn pause(milliseconds: u64) -> String {
    match (milliseconds + 30_000) / 60_000 {
        minutes @ ..120 => count(minutes, "minute"),
        minutes => count((minutes + 30) / 60, "hour"),
    }
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[impl AsRef<str>]) -> String {
    joined(items, "and")
}

/// `a`, `a or b`, `a, b or c`.
pub fn either(items: &[impl AsRef<str>]) -> String {
    joined(items, "or")
}

fn joined(items: &[impl AsRef<str>], word: &str) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {word} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The first three, and how many more.
pub fn short_list(items: &[impl AsRef<str>]) -> String {
    let more = (items.len() > 3).then(|| format!("{} more", items.len() - 3));
    list(&items.iter().map(AsRef::as_ref).take(3).chain(more.as_deref()).collect::<Vec<_>>())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

//! The two records that name a pull request.

use super::facts::Fact;
use super::record::Record;
use crate::scan::{Cursor, Json, Texts};

/// A `pr-link` record. It is written again and again, and does not say whose branch the pull request has.
pub fn link<'a>(record: &Record<'a>, texts: &'a Texts) -> Option<Fact<'a>> {
    let [number, repository, url] = Cursor::new(record.raw).words(["prNumber", "prRepository", "prUrl"]);
    let repository = if repository.is_empty() { repository_in(texts.name(url)) } else { texts.name(repository) };
    Some(Fact::PullRequest { repository, number: number.count()?, is_created: false, at: record.timestamp() })
}

/// The result of a command that opened one.
pub fn creation<'a>(record: &Record<'a>, texts: &'a Texts) -> Option<Fact<'a>> {
    let operation = Some(record.result_fields.git_operation).filter(|source| !source.is_empty())?;
    let [number, action, url] = Cursor::new(operation).member(b"pr", |pull| pull.words(["number", "action", "url"]));
    let number = number.count().filter(|_| action.raw() == b"created")?;
    Some(Fact::PullRequest {
        repository: repository_in(texts.name(url)),
        number,
        is_created: true,
        at: record.timestamp(),
    })
}

/// `acme/shop` of `https://host/acme/shop/pull/12`. Empty for an address of another shape.
fn repository_in(url: &str) -> &str {
    let path = url.splitn(4, '/').nth(3).unwrap_or_default();
    let ends = ["/pull/", "/-/merge_requests/", "/pull-requests/"];
    ends.iter().find_map(|end| path.rsplit_once(end)).map_or("", |(repository, _)| repository)
}

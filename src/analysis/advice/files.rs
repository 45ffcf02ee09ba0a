//! Files that are read whole again and again, or written whole.

use super::{Cases, Scope, Wording, about};
use crate::analysis::replay::{Shrunk, endings, ends_with_path};
use crate::analysis::selection::{Case, Chosen};
use crate::analysis::wording::{count, dollars, file_name, list, times, tokens};
use crate::analysis::work::Source;
use crate::model::{Advice, Category, RowSubject};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A file is large from this size on.
const LARGE_TOKENS: u64 = 5000;

/// Writing a file of this size again is worth avoiding.
const LARGE_WRITE_TOKENS: u64 = 1000;

/// A file is read, or written, again and again from this many times.
const MIN_TIMES: u64 = 3;

/// More than these under one title cannot be told apart.
const FILES_IN_A_PIECE: usize = 3;
const MAX_PIECES: usize = 2;

/// One file of one project, in whichever copies of the project it was used.
#[derive(Default)]
struct File<'a> {
    sources: Vec<(Chosen<'a>, &'a Source)>,
    usd: f64,
}

/// The files of the selection.
struct Files<'a> {
    by_place: BTreeMap<&'a str, File<'a>>,
}

/// `shop/docs/notes.md` for that file of any project folder called `shop`, and otherwise its whole path.
fn place_of<'a>(by: Chosen<'a>, path: &'a str) -> &'a str {
    let project = by.session.project.as_deref().unwrap_or_default().trim_end_matches(['/', '\\']);
    match path.strip_prefix(project) {
        Some(rest) if rest.starts_with(['/', '\\']) => &path[project.len() - file_name(project).len()..],
        _ => path,
    }
}

impl<'a> Files<'a> {
    fn of(agents: &[Chosen<'a>], is_wanted: impl Fn(Chosen, &Source) -> bool) -> Self {
        let mut by_place = BTreeMap::<_, File>::new();
        for &by in agents {
            for source in by.agent.sources.iter().filter(|source| is_wanted(by, source)) {
                let Some(path) = source.row.target_key() else { continue };
                let file = by_place.entry(place_of(by, path)).or_default();
                file.sources.push((by, source));
                file.usd += source.row.usd;
            }
        }
        Files { by_place }
    }

    /// The costliest first, each with its name.
    fn costliest(&self, scope: &Scope, is_wanted: impl Fn(&File) -> bool) -> Vec<(&'a str, &File<'a>)> {
        let mut files: Vec<_> =
            self.by_place.iter().filter(|(_, it)| it.usd >= scope.min_usd && is_wanted(it)).collect();
        files.sort_by(|a, b| b.1.usd.total_cmp(&a.1.usd));
        files.truncate(FILES_IN_A_PIECE * MAX_PIECES);
        let places = FxHashMap::from_iter(scope.agents.iter().flat_map(|&by| {
            let named = by.agent.sources.iter().filter(|source| source.file.is_some());
            let paths = named.filter_map(|source| source.row.target_key());
            let alike = paths.filter(|path| files.iter().any(|(place, _)| file_name(place) == file_name(path)));
            alike.map(move |path| (path, place_of(by, path)))
        }));
        files.into_iter().map(|(place, file)| (short_name(place, file, &places), file)).collect()
    }
}

/// The shortest end of its path that no other file has. `places` has the place of each path.
fn short_name<'a>(place: &str, file: &File<'a>, places: &FxHashMap<&str, &str>) -> &'a str {
    let path = file.row_path();
    let is_its_own =
        |end: &&str| places.iter().all(|(other, its_place)| *its_place == place || !ends_with_path(other, end));
    endings(path).find(is_its_own).unwrap_or(path)
}

impl<'a> File<'a> {
    fn row_path(&self) -> &'a str {
        self.sources[0].1.row.target_key().unwrap_or_default()
    }

    /// `None` in output without text.
    fn path(&self) -> Option<&'a str> {
        self.sources[0].1.row.target.as_deref()
    }

    fn sum(&self, count: fn(&Source) -> u64) -> u64 {
        self.sources.iter().fold(0, |sum, (_, source)| sum.saturating_add(count(source)))
    }

    fn reads(&self) -> impl Iterator<Item = Case<'a>> {
        self.sources.iter().flat_map(|&(by, source)| source.results.iter().map(move |it| by.case_of_result(it)))
    }
}

/// What to call some files in a title, and with the cost of each.
fn names(files: &[(&str, &File)]) -> (String, String) {
    match (files, files.iter().all(|(_, file)| file.path().is_some())) {
        ([_], false) => ("one large file".to_owned(), "One file".to_owned()),
        (_, false) => (format!("{} large files", files.len()), format!("{} files", files.len())),
        ([(name, _)], true) => ((*name).to_owned(), (*name).to_owned()),
        (_, true) => (
            list(&Vec::from_iter(files.iter().map(|(name, _)| name))),
            list(&Vec::from_iter(files.iter().map(|(name, file)| format!("{name} ({})", dollars(file.usd))))),
        ),
    }
}

fn labelled<'a>(case: Case<'a>, name: &'a str, file: &File) -> Case<'a> {
    Case { label: file.path().map(|_| name), ..case }
}

pub fn large_files(scope: &Scope) -> Vec<Advice> {
    let files = Files::of(scope.agents, |_, source| {
        source.row.category == Category::Tool && (source.is_read || source.row.too_large_reads > 0)
    });
    let costliest = files.costliest(scope, |file| {
        let (whole, too_large) = (file.sum(|it| it.row.whole_reads), file.sum(|it| it.row.too_large_reads));
        whole.saturating_add(too_large) >= MIN_TIMES
            && (too_large > 0 || file.reads().any(|it| it.tokens >= LARGE_TOKENS))
    });
    costliest.chunks(FILES_IN_A_PIECE).filter_map(|files| on_reads(files, scope)).collect()
}

fn on_reads<'a>(files: &[(&'a str, &File<'a>)], scope: &Scope) -> Option<Advice> {
    let reads: Cases =
        files.iter().flat_map(|&(name, file)| file.reads().map(move |it| labelled(it, name, file))).collect();
    let sum = |count| files.iter().fold(0u64, |sum, (_, file)| sum.saturating_add(file.sum(count)));
    let (whole, too_large) = (sum(|it| it.row.whole_reads), sum(|it| it.row.too_large_reads));
    let (names, with_costs) = names(files);
    let (were, it) = if files.len() == 1 { ("was", "the file") } else { ("were", "each file") };
    let (how_often, sessions) = (times(reads.len()), reads.in_sessions());
    let largest = tokens(reads.0.iter().map(|read| read.tokens).max()?);
    let message = if whole == reads.len() {
        format!("{with_costs} {were} read whole {how_often}{sessions}, at up to {largest} a time.")
    } else {
        let outcomes = [(whole, "took the whole file"), (too_large, "failed as too large")];
        let outcomes = outcomes.iter().filter(|it| it.0 > 0).map(|(n, what)| format!("{} {what}", count(*n, "read")));
        let outcomes = list(&Vec::from_iter(outcomes));
        format!("{with_costs} {were} read {how_often}{sessions}, at up to {largest} a time. {outcomes}.")
    };
    let fix = format!(
        "Split {it}, or move out what is seldom needed. Where a prompt or an instruction file asks for the read, \
         have it name the part to read or to search for."
    );
    let changes = files.iter().map(|(name, _)| format!("{}=25%", Shrunk::File.key(name))).collect();
    let wording = Wording { title: format!("Cut {names}"), message, fix };
    scope.advise("large-file", reads, changes, wording).map(about(files[0].1.path()))
}

/// Nothing in the logs says how much of each new version was new, so there is no change to replay.
pub fn retyped_files(scope: &Scope) -> Option<Advice> {
    let files = Files::of(scope.agents, |by, Source { row, .. }| {
        let is_write = row.name.is_some() && row.name.as_deref() == by.remedies.write_tool;
        row.category == Category::Output && row.subject == RowSubject::File && is_write
    });
    let mut costliest = files.costliest(scope, |file| {
        let writes = file.sum(|it| it.row.loads);
        writes >= MIN_TIMES && file.sum(|it| it.row.tokens) / writes >= LARGE_WRITE_TOKENS
    });
    costliest.truncate(FILES_IN_A_PIECE);
    let subject = costliest.first()?.1.path();
    let mut cases = Cases::default();
    for &(name, file) in &costliest {
        cases.0.extend(file.sources.iter().map(|&(by, source)| labelled(by.case_of(&source.row), name, file)));
    }
    let writes = costliest.iter().fold(0u64, |sum, (_, file)| sum.saturating_add(file.sum(|it| it.row.loads)));
    let (names, with_costs) = names(&costliest);
    let wording = Wording {
        title: format!("Stop retyping {names}"),
        message: format!(
            "{with_costs} {} written out whole {}{}, about {} each time.",
            if costliest.len() == 1 { "was" } else { "were" },
            times(writes),
            cases.in_sessions(),
            tokens(cases.tokens() / writes)
        ),
        fix: "Have the agent edit only the lines that change. If a file is generated, have a script write it, or copy it with a command.".to_owned(),
    };
    scope.advise("retyped-file", cases, Vec::new(), wording).map(about(subject))
}

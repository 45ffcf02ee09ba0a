//! Makes one of several copies of a session, so that deleting logs, or opening an older report, never lowers a figure.

use crate::format::file_name;
use crate::pipeline::packed::{Outline, Packed};
use crate::recording::RecordedFile;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// It takes a recording that a kept library has not read yet.
pub struct NeedsHistory;

pub fn join_all<'a>(
    kept: &'a [Arc<Packed>],
    fresh: impl Iterator<Item = &'a Arc<Packed>>,
) -> Result<Option<Arc<Packed>>, NeedsHistory> {
    let (mut reports, logs): (Vec<_>, Vec<_>) = fresh.partition(|packed| packed.outline.is_report);
    // The order in which they were opened must not matter.
    reports.sort_by_key(|packed| (packed.outline.tokens, packed.outline.has_title, packed.bytes()));
    // Logs give a session more than once only until their groups are linked together.
    let logs = logs.into_iter().max_by_key(|packed| packed.outline.tokens);

    let mut copies = kept.iter().chain(reports).chain(logs);
    let Some(first) = copies.next() else { return Ok(None) };
    copies.try_fold(Arc::clone(first), |earlier, later| join(&earlier, later)).map(Some)
}

fn join(earlier: &Arc<Packed>, later: &Arc<Packed>) -> Result<Arc<Packed>, NeedsHistory> {
    let (old, new) = (&earlier.outline, &later.outline);
    // Without files to go by, the agents of two copies cannot be matched up: a report may have renamed them.
    if !names_files(old) || !names_files(new) {
        let is_later_fuller = rank(new) >= rank(old);
        return Ok(Arc::clone(if is_later_fuller { later } else { earlier }));
    }
    let lost_history = lost_history(old, new);
    if covers(new, old) && lost_history == 0 && (!new.is_report || old.is_report || !covers(old, new)) {
        return Ok(Arc::clone(later));
    }
    if covers(old, new) && (new.is_report || new.is_upgraded || has_same_paths(old, new)) {
        return Ok(Arc::clone(earlier));
    }
    let (recording, mut more) = earlier.recording().zip(later.recording()).ok_or(NeedsHistory)?;
    if lost_history > 0 {
        more.take_out_history(lost_history as usize);
    }
    let mut joined = Packed::new(&recording.join(more), old.is_report && new.is_report);
    joined.outline.label = old.label.clone();
    Ok(Arc::new(joined))
}

fn names_files(outline: &Outline) -> bool {
    outline.files.iter().any(|file| file.fingerprint != 0)
}

/// What a copy took out as another session's counts for it, since one that has not yet done so is no fuller.
fn rank(outline: &Outline) -> impl Ord + use<> {
    let inherited = &outline.inherited_usage;
    let tokens = outline.tokens.saturating_add(inherited.prompt_tokens()).saturating_add(inherited.output_tokens);
    (tokens, !outline.is_upgraded, !outline.is_report, outline.has_title)
}

/// How many of the first requests the later copy takes for its own only because the log that they came from is gone.
fn lost_history(old: &Outline, new: &Outline) -> u64 {
    // Keys settle it for these. A report's have been settled, and so have an earlier release's if it stored keys.
    let is_settled_by_keys = old.is_report || new.is_report || old.is_upgraded && !old.claims.keys.is_empty();
    if is_settled_by_keys { 0 } else { old.inherited_usage.requests.saturating_sub(new.inherited_usage.requests) }
}

/// Whether `a` was made from all that `b` was.
fn covers(a: &Outline, b: &Outline) -> bool {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for file in &a.files {
        by_name.entry(file_name(&file.path)).or_default().push(file);
    }
    // A document is written anew as its run goes on, so only the tokens show that it has not lost anything.
    let is_as_full = rank(a) >= rank(b) || a.tokens >= b.tokens;
    let has = |file: &RecordedFile, own: &RecordedFile| {
        if file.lines.read > 0 {
            (own.fingerprint == file.fingerprint || b.is_upgraded) && own.extent() >= file.extent()
        } else {
            own.fingerprint == file.fingerprint
                || own.fingerprint != 0 && is_as_full && is_same_place(&own.path, &file.path)
        }
    };
    let is_covered = |file: &RecordedFile| {
        let mut namesakes = by_name.get(file_name(&file.path)).into_iter().flatten();
        file.fingerprint == 0 || namesakes.any(|own| has(file, own))
    };
    (!a.is_upgraded || b.is_upgraded) && b.files.iter().all(is_covered)
}

/// Whether all files of `new` are where `old` has them.
fn has_same_paths(old: &Outline, new: &Outline) -> bool {
    let paths: rustc_hash::FxHashSet<_> = old.files.iter().map(|file| &file.path).collect();
    new.files.iter().all(|file| paths.contains(&file.path))
}

/// Whether one path is the other under another top folder, as `.claude/projects/a/b` and `backup/a/b` are.
pub fn is_same_place(a: &str, b: &str) -> bool {
    let shared = a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count();
    shared >= a.matches('/').count().min(b.matches('/').count()).max(1)
}

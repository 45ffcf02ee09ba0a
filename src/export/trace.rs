//! A Chrome trace for Perfetto: a process per session, and in it a track per agent.

use super::{word, write_json};
use crate::analysis::agent_type;
use crate::model::{Agent, Session, Timestamp};
use crate::sort;
use serde::{Serialize, Serializer};

#[derive(Default, Serialize)]
struct Event<'a> {
    name: &'a str,
    cat: &'a str,
    ph: &'a str,
    pid: usize,
    tid: usize,
    /// Microseconds.
    ts: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<i64>,
    #[serde(serialize_with = "as_map")]
    args: &'a [(&'a str, Arg<'a>)],
}

#[derive(Serialize)]
#[serde(untagged)]
enum Arg<'a> {
    Text(Option<&'a str>),
    Count(Option<u64>),
    Dollars(f64),
}

fn as_map<S: Serializer>(args: &&[(&str, Arg)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(args.iter().map(|(name, value)| (name, value)))
}

struct Track<'o> {
    out: &'o mut Vec<u8>,
    pid: usize,
    tid: usize,
}

impl Track<'_> {
    fn write(&mut self, event: Event) {
        self.out.extend_from_slice(if self.out.ends_with(b"[") { b"\n" } else { b",\n" });
        write_json(self.out, &Event { pid: self.pid, tid: self.tid, ..event });
    }

    fn describe(&mut self, name: &str, key: &str, value: Arg) {
        self.write(Event { name, ph: "M", args: &[(key, value)], ..Event::default() });
    }

    fn instant(&mut self, cat: &str, name: &str, time: Option<Timestamp>, detail: Option<&str>) {
        if let Some(time) = time {
            self.write(Event {
                name,
                cat,
                ph: "i",
                ts: micros(time),
                args: &[("detail", Arg::Text(detail))],
                ..Event::default()
            });
        }
    }
}

fn micros(time: Timestamp) -> i64 {
    time.millis() * 1000
}

pub fn trace(sessions: &[&Session]) -> Vec<u8> {
    let mut out = br#"{"displayTimeUnit":"ms","traceEvents":["#.to_vec();
    // Perfetto treats process 0 as the kernel, and a thread with its process's number as the main one.
    let mut tid = sessions.len();
    for (session, pid) in sessions.iter().zip(1..) {
        let title = session.title.as_deref().unwrap_or(&session.id);
        Track { out: &mut out, pid, tid: pid }.describe("process_name", "name", Arg::Text(Some(title)));
        for agent in &session.agents {
            tid += 1;
            agent_track(&mut Track { out: &mut out, pid, tid }, agent);
        }
    }
    out.extend_from_slice(b"\n]}");
    out
}

fn agent_track(track: &mut Track, agent: &Agent) {
    let name = agent.name.as_deref().unwrap_or(agent_type(agent));
    let title = agent.description.as_ref().map_or(name.to_owned(), |description| format!("{name}: {description}"));
    track.describe("thread_name", "name", Arg::Text(Some(&title)));
    track.describe("thread_sort_index", "sort_index", Arg::Count(Some(track.tid as u64)));

    let spans =
        agent.runs.iter().filter_map(|run| Some((micros(run.started_at?), micros(run.ended_at.or(agent.ended_at)?))));
    let mut runs: Vec<_> = spans.collect();
    sort::by(&mut runs, Ord::cmp);
    let mut calls: Vec<_> = agent.tool_calls.iter().filter_map(|call| Some((micros(call.started_at?), call))).collect();
    sort::by_key(&mut calls, |(start, _)| *start);

    let status = word(&agent.status);
    let about = [
        ("id", Arg::Text(Some(&agent.id))),
        ("parent", Arg::Text(agent.parent_id.as_deref())),
        ("model", Arg::Text(agent.model.as_deref())),
        ("status", Arg::Text(Some(&status))),
        ("error", Arg::Text(agent.error.as_deref())),
        ("agent_cost_usd", Arg::Dollars(agent.cost.usd)),
    ];
    // Perfetto drops slices of one track that overlap without nesting, so each ends where the next begins.
    let mut edges = Vec::new();
    for (at, &(start, end)) in runs.iter().enumerate() {
        let end = end.min(runs.get(at + 1).map_or(end, |next| next.0)).max(start);
        edges.extend([start, end]);
        track.write(Event {
            name,
            cat: "run",
            ph: "X",
            ts: start,
            dur: Some(end - start),
            args: &about,
            ..Event::default()
        });
    }
    for (at, &(start, call)) in calls.iter().enumerate() {
        let next_edge = edges.get(edges.partition_point(|&edge| edge <= start)).copied();
        let room =
            next_edge.into_iter().chain(calls.get(at + 1).map(|next| next.0)).min().map_or(i64::MAX, |end| end - start);
        let dur = Some((call.duration_ms.unwrap_or(0) as i64).saturating_mul(1000).min(room));
        let error = call.error.as_deref().or(call.is_error.then_some("failed"));
        let args = &[
            ("target", Arg::Text(call.target.as_deref())),
            ("duration_ms", Arg::Count(call.duration_ms)),
            ("error", Arg::Text(error)),
        ];
        track.write(Event { name: &call.name, cat: "tool", ph: "X", ts: start, dur, args, ..Event::default() });
    }

    for skill in agent.skills.iter().flatten() {
        track.instant("skill", &format!("/{}", skill.skill), skill.timestamp, Some(&word(&skill.source)));
    }
    for mark in &agent.marks {
        track.instant("mark", &word(&mark.kind), mark.timestamp, mark.text.as_deref());
    }
    for compaction in agent.context.iter().flat_map(|context| &context.compactions) {
        track.instant("mark", "compaction", compaction.timestamp, None);
    }
}

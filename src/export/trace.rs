//! A Chrome trace for Perfetto: a process per session, and in it a track per agent.

use super::{Sessions, json_name};
use crate::analysis::agent_type;
use crate::model::{Agent, Timestamp, ToolCall};
use serde::Serialize;
use serde_json::{Value, json};
use std::io::{self, Write};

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
    args: Value,
}

/// Writes events to the track that `pid` and `tid` name.
struct Track<'o> {
    out: &'o mut dyn Write,
    pid: usize,
    tid: usize,
    is_started: bool,
    /// Where to put what has no time: the start of its agent, of its session, or of the session before.
    start: i64,
}

impl Track<'_> {
    fn write(&mut self, event: Event) -> io::Result<()> {
        self.out.write_all(if std::mem::replace(&mut self.is_started, true) { b",\n" } else { b"\n" })?;
        Ok(serde_json::to_writer(&mut self.out, &Event { pid: self.pid, tid: self.tid, ..event })?)
    }

    fn describe(&mut self, name: &str, args: Value) -> io::Result<()> {
        self.write(Event { name, ph: "M", args, ..Event::default() })
    }

    fn slice(&mut self, cat: &str, name: &str, ts: Option<i64>, dur: i64, args: Value) -> io::Result<()> {
        self.place(ts, Event { name, cat, ph: "X", dur: Some(dur), args, ..Event::default() })
    }

    fn instant(&mut self, cat: &str, name: &str, time: Option<Timestamp>, detail: Option<&str>) -> io::Result<()> {
        let args = json!({ "detail": detail });
        self.place(time.map(micros), Event { name, cat, ph: "i", args, ..Event::default() })
    }

    fn place(&mut self, ts: Option<i64>, mut event: Event) -> io::Result<()> {
        if ts.is_none() {
            event.args["is_time_unknown"] = true.into();
        }
        self.write(Event { ts: ts.unwrap_or(self.start), ..event })
    }
}

fn micros(time: Timestamp) -> i64 {
    time.millis() * 1000
}

pub fn trace<'a>(sessions: impl Sessions<'a>, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit":"ms","traceEvents":["#)?;
    // Perfetto treats process 0 as the kernel, and a thread with its process's number as the main one.
    let mut tids = sessions.len() + 1..;
    let mut track = Track { out, pid: 0, tid: 0, is_started: false, start: 0 };
    for (session, pid) in sessions.zip(1..) {
        (track.pid, track.tid) = (pid, pid);
        track.describe("process_name", json!({ "name": session.title.as_ref().unwrap_or(&session.id) }))?;
        let session_start = session.started_at.map_or(track.start, micros);
        for (agent, tid) in session.agents.iter().zip(&mut tids) {
            (track.tid, track.start) = (tid, agent.started_at.map_or(session_start, micros));
            agent_track(&mut track, agent)?;
        }
    }
    track.out.write_all(b"\n]}")
}

fn agent_track(track: &mut Track, agent: &Agent) -> io::Result<()> {
    let name = agent.name.as_deref().unwrap_or(agent_type(agent));
    let title = agent.description.as_ref().map_or(name.to_owned(), |description| format!("{name}: {description}"));
    track.describe("thread_name", json!({ "name": title }))?;
    track.describe("thread_sort_index", json!({ "sort_index": track.tid }))?;

    let spans =
        agent.runs.iter().filter_map(|run| Some((micros(run.started_at?), micros(run.ended_at.or(agent.ended_at)?))));
    let mut runs: Vec<_> = spans.collect();
    runs.sort();
    let mut calls: Vec<_> = agent.tool_calls.iter().filter_map(|call| Some((micros(call.started_at?), call))).collect();
    calls.sort_by_key(|(start, _)| *start);

    let about = json!({
        "id": agent.id,
        "parent": agent.parent_id,
        "model": agent.model,
        "status": agent.status,
        "error": agent.error,
        "agent_cost_usd": agent.cost.usd,
    });
    // Perfetto drops slices of one track that overlap without nesting, so each ends where the next begins.
    let mut edges = Vec::new();
    for (at, &(start, end)) in runs.iter().enumerate() {
        let end = end.min(runs.get(at + 1).map_or(end, |next| next.0)).max(start);
        edges.extend([start, end]);
        track.slice("run", name, Some(start), end - start, about.clone())?;
    }
    // Perfetto hides a track that has nothing on it.
    if runs.is_empty() {
        track.slice("run", name, None, 0, about)?;
    }
    for (at, &(start, call)) in calls.iter().enumerate() {
        let next_edge = edges.get(edges.partition_point(|&edge| edge <= start)).copied();
        let room =
            next_edge.into_iter().chain(calls.get(at + 1).map(|next| next.0)).min().map_or(i64::MAX, |end| end - start);
        let duration = (call.duration_ms.unwrap_or(0) as i64).saturating_mul(1000).min(room);
        track.slice("tool", &call.name, Some(start), duration, about_call(call))?;
    }
    for call in agent.tool_calls.iter().filter(|call| call.started_at.is_none()) {
        track.slice("tool", &call.name, None, 0, about_call(call))?;
    }

    for skill in agent.skills.iter().flatten() {
        track.instant("skill", &format!("/{}", skill.skill), skill.timestamp, Some(&json_name(&skill.source)))?;
    }
    for mark in &agent.marks {
        track.instant("mark", &json_name(&mark.kind), mark.timestamp, mark.text.as_deref())?;
    }
    for compaction in agent.context.iter().flat_map(|context| &context.compactions) {
        track.instant("mark", "compaction", compaction.timestamp, None)?;
    }
    Ok(())
}

fn about_call(call: &ToolCall) -> Value {
    let error = call.error.as_deref().or(call.is_error.then_some("failed"));
    json!({ "target": call.target, "duration_ms": call.duration_ms, "error": error })
}

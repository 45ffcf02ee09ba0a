//! Names, agents and profiles in output without text.

use crate::headless::{Stream, text};
use crate::{FORMATS, export, support};
use serde_json::json;
use sidetrace::model::Report;
use sidetrace::{ExportFormat, Library};

fn library(stream: &Stream) -> Library {
    support::library(&[("run.jsonl", stream.lines())], 1 << 20)
}

fn shared(stream: &Stream) -> String {
    export(&mut library(stream), ExportFormat::Json, false)
}

fn with_private_names() -> Stream {
    let fail = |stream: Stream, id: &str, name, input| {
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": "No.", "is_error": true});
        stream.call(id, name, input, [10, 1, 0, 0]).user(result)
    };
    let mut stream = fail(Stream::new(), "s", "Skill", json!({"skill": "/home/kim/PRIVATE/SKILL.md"}));
    for id in ["1", "2", "3"] {
        stream = fail(stream, id, "Bash(cat PRIVATE.txt)", json!({}));
    }
    stream = fail(stream, "4", "mcp__PRIVATE.example.com/x__find", json!({}));
    stream = fail(stream, "5", "Agent", json!({"subagent_type": "auditor of PRIVATE", "prompt": "Go."}));
    for (id, path) in [("6", "/home/kim/PRIVATE-repo/SKILL.md"), ("7", "/home/kim/PRIVATE/skills/tides/SKILL.md")] {
        stream = stream.call(id, "Read", json!({"file_path": path}), [10, 1, 0, 0]).answer(id, "Steps.");
    }
    stream.events[0]["skills"] = json!(["maps", "apps/PRIVATE:deploy"]);
    stream.events[0]["claude_code_version"] = json!("2.1 built by PRIVATE");
    stream.events[1]["message"]["model"] = json!("accounts/PRIVATE/models/x");
    stream
}

#[test]
fn a_name_that_holds_text_is_replaced_alike_wherever_it_occurs() {
    let stream = with_private_names();
    for format in FORMATS {
        assert!(export(&mut library(&stream), format, true).contains("PRIVATE"), "{format:?}");
        assert!(!export(&mut library(&stream), format, false).contains("PRIVATE"), "{format:?}");
    }
    let session = serde_json::from_str::<Report>(&shared(&stream)).unwrap().sessions.remove(0);
    let main = &session.agents[0];
    for name in [&main.tool_calls[1].name, &main.skills.as_ref().unwrap()[0].skill] {
        assert!(name.starts_with("hidden-") && session.findings.iter().any(|it| it.message.contains(name)), "{name}");
    }
    assert_eq!((&main.tools[0].name, &*main.tool_calls[0].name), (&main.tool_calls[1].name, "Skill"));
    assert_eq!((&*session.skills_offered[1], &*main.skills.as_ref().unwrap()[2].skill), ("maps", "tides"));
}

#[test]
fn sharing_a_shared_report_changes_nothing() {
    let once = shared(&with_private_names());
    let twice = export(&mut support::library(&[("shared.json", &once)], 1 << 20), ExportFormat::Json, false);
    let [once, twice] = [once, twice].map(|json| serde_json::from_str::<Report>(&json).unwrap().sessions);
    assert_eq!(once, twice);
}

#[test]
fn agents_that_would_read_alike_are_numbered() {
    let stream = Stream::new().dispatch("1", [10, 1, 0, 0]).dispatch("2", [20, 1, 0, 0]);
    let report: Report = serde_json::from_str(&shared(&stream)).unwrap();
    let names: Vec<_> = report.sessions[0].agents.iter().map(|agent| agent.name.as_deref()).collect();
    assert_eq!(names, [None, Some("miller 1"), Some("miller 2")]);
}

#[test]
fn a_profile_keeps_its_figures_and_its_advice_and_loses_its_targets() {
    let read = |stream: Stream, step: u64| {
        let (id, input) = (step.to_string(), json!({"file_path": "/srv/mill/ledger.csv"}));
        stream.call(&id, "Read", input, [1000 + 20_000 * step, 5, 0, 0]).answer(&id, &"1,2\n".repeat(15_000))
    };
    let stream = (0..4).fold(Stream::new(), read).response("m", text("Read."), [81_000, 5, 0, 0]);
    let json = shared(&stream);
    assert!(!json.contains("ledger"));
    let [whole, bare] =
        [library(&stream), support::library(&[("shared.json", json)], 1 << 20)].map(|mut it| it.profile(None, None));
    assert_eq!(whole.advice[0].kind, "large-file");
    assert_eq!((&bare.advice[0].kind, bare.advice[0].usd), (&whole.advice[0].kind, whole.advice[0].usd));
    assert_eq!(
        (&bare.rows[0].name, bare.rows[0].usd, &bare.rows[0].target),
        (&whole.rows[0].name, whole.rows[0].usd, &None)
    );
}

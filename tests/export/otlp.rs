//! What the spans say. That they are valid OTLP is tested in Node, against the official definitions.

use crate::headless::{self, Stream};
use crate::{export, massgen, support};
use serde_json::{Value, json};
use sidetrace::ExportFormat;

fn spans_of(files: &[(impl AsRef<str>, String)], includes_text: bool) -> Vec<Value> {
    let lines = export(&mut support::library(files, 1 << 20), ExportFormat::Otlp, includes_text);
    let spans = |line: &str| {
        assert!(line.len() < 530_000, "a line of {} bytes", line.len());
        line.parse::<Value>().unwrap()["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap().clone()
    };
    lines.lines().flat_map(spans).collect()
}

fn spans(stream: &Stream) -> Vec<Value> {
    spans_of(&[("run.jsonl", stream.lines())], false)
}

fn attribute<'a>(span: &'a Value, key: &str) -> Option<&'a Value> {
    let attribute = span["attributes"].as_array().unwrap().iter().find(|attribute| attribute["key"] == key)?;
    attribute["value"].as_object().unwrap().values().next()
}

fn sum(spans: &[Value], key: &str) -> f64 {
    let number = |value: &Value| value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap());
    spans.iter().filter_map(|span| attribute(span, key)).map(number).sum()
}

fn ids(spans: &[Value]) -> Vec<String> {
    spans.iter().map(|span| format!("{} {} {}", span["traceId"], span["spanId"], span["parentSpanId"])).collect()
}

#[test]
fn an_agent_hangs_under_the_call_that_started_it() {
    let spans = spans(&headless::with_one_agent());
    let line = |span: &Value| {
        let parent = spans.iter().find(|other| other["spanId"] == span["parentSpanId"]);
        format!("{} < {}", span["name"].as_str().unwrap(), parent.map_or("", |it| it["name"].as_str().unwrap()))
    };
    let mut tree: Vec<_> = spans.iter().map(line).collect();
    tree.dedup();
    assert_eq!(
        tree,
        [
            "invoke_agent main < ",
            "chat claude-sonnet-4-5 < invoke_agent main",
            "execute_tool Agent < invoke_agent main",
            "invoke_agent miller < execute_tool Agent",
            "chat claude-haiku-4-5 < invoke_agent miller",
            "execute_tool Skill < invoke_agent miller",
            "invoke_agent unattributed < invoke_agent main",
            "chat claude-haiku-4-5 < invoke_agent unattributed",
        ]
    );
    let named = |name| spans.iter().find(|span| span["name"] == name).unwrap();
    assert_eq!(attribute(named("execute_tool Skill"), "gen_ai.skill.name").unwrap(), "maps");
    let skills = attribute(named("invoke_agent miller"), "sidetrace.agent.skills").unwrap();
    assert_eq!(skills["values"], json!([{"stringValue": "maps"}]));
}

#[test]
fn usage_is_on_the_requests_alone_and_its_input_holds_the_cache() {
    let stream = Stream::new().response("m1", headless::text("Hi."), [10, 5, 2000, 300]);
    let spans = spans(&stream);
    let keys = ["input_tokens", "output_tokens", "cache_read.input_tokens", "cache_write.input_tokens"];
    assert_eq!(keys.map(|key| sum(&spans, &format!("gen_ai.usage.{key}"))), [2310.0, 5.0, 2000.0, 300.0]);
    assert!((sum(&spans, "sidetrace.cost_usd") - 0.00183).abs() < 1e-12);

    let spans = spans_of(&massgen::finished_run(), false);
    assert_eq!(sum(&spans, "gen_ai.usage.input_tokens"), 8700.0);
}

#[test]
fn a_report_without_requests_gives_its_sums() {
    let mut report = json!(support::report(&massgen::finished_run()));
    for agent in report["sessions"][0]["agents"].as_array_mut().unwrap() {
        agent.as_object_mut().unwrap().remove("requests").unwrap();
    }
    assert_eq!(sum(&spans_of(&[("saved.json", report.to_string())], false), "gen_ai.usage.input_tokens"), 8700.0);
}

#[test]
fn a_failure_is_an_error_and_an_unknown_price_is_not_zero() {
    let mut stream = Stream::new().dispatch("1", [10, 1, 0, 0]).notification("1", "failed");
    stream.events[1]["message"]["model"] = json!("house-model");
    let spans = spans(&stream);
    let errors: Vec<_> = spans.iter().filter(|span| span["status"]["code"] == 2).collect();
    assert_eq!((errors.len(), &errors[0]["name"]), (1, &json!("invoke_agent miller")));
    assert_eq!(attribute(errors[0], "error.type").unwrap(), "agent_failed");
    assert_eq!((&spans[1]["name"], attribute(&spans[1], "sidetrace.cost_usd")), (&json!("chat house-model"), None));
}

#[test]
fn ids_are_unique_and_last_while_a_session_grows_with_text_or_without() {
    let calls = |count| {
        let run = massgen::Attempt::new(0, &[("a", 10)]);
        (0..count).fold(run, |run, at| run.tool(at, "a", "same id", "look", json!({}), "Seen.")).in_project("")
    };
    let (early, late) = (ids(&spans_of(&calls(10), true)), ids(&spans_of(&calls(3000), false)));
    assert_eq!(early, late[..early.len()]);
    assert_eq!(late.iter().collect::<std::collections::HashSet<_>>().len(), 3003);
}

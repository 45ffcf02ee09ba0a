//! The small JSON files beside transcripts.

use super::facts::{Fact, Meta, StatusNotice, end_status};
use super::user_text::excerpt_of;
use crate::format::{file_name, write_fact};
use crate::formats::claude::paths;
use crate::model::Status;
use crate::scan::{Json, Reference, Shape, Texts};

pub fn object(text: &str) -> Result<Reference<'_>, String> {
    let is_object = |mut json: Reference<'_>| json.shape() == Shape::Object;
    Reference::new(text).filter(|json| is_object(*json)).ok_or_else(|| "It is not a whole JSON object.".to_owned())
}

fn digest<'a>(facts: impl IntoIterator<Item = Fact<'a>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    facts.into_iter().for_each(|fact| write_fact(&mut bytes, &fact));
    bytes
}

/// `agent-<id>.meta.json` and `agent-<id>.forked-skill.json`.
pub fn meta(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let texts = Texts::default();
    let [subagent_type, description, call, parent, name, team, model, phase, skill, task_kind] = object(text)?
        .words([
            "agentType",
            "description",
            "toolUseId",
            "parentAgentId",
            "name",
            "teamName",
            "model",
            "workflowPhase",
            "skillName",
            "taskKind",
        ])
        .map(|text| excerpt_of(&texts, text));
    let is_teammate = task_kind.contains("teammate") || !team.is_empty() && !name.is_empty() && call.is_empty();
    let meta = Meta { subagent_type, description, call, parent, name, team, model, phase, skill, is_teammate };
    Ok(digest([Fact::Meta(meta)]))
}

/// `<session>/workflows/<run>.json`.
pub fn workflow_run(path: &str, text: &str) -> Result<Vec<u8>, String> {
    let (mut run, texts) = (object(text)?, Texts::default());
    let name = texts.name(run.member(b"workflowName", Json::text));
    let mut facts = vec![Fact::WorkflowRun { id: file_name(paths::stem(path)), name }];
    // A run that was cut off leaves its agents as they were.
    let is_cut_off =
        end_status(run.member(b"status", Json::text).raw()).is_some_and(|status| status != Status::Completed);
    run.member(b"workflowProgress", |steps| {
        steps.array(|step| {
            let [agent, state, error] = step.words(["agentId", "state", "error"]);
            if let Some(status) = end_status(state.raw()).or(is_cut_off.then_some(Status::Interrupted)) {
                let notice = StatusNotice {
                    agent: texts.name(agent),
                    status,
                    text: excerpt_of(&texts, error),
                    ..StatusNotice::default()
                };
                facts.push(Fact::StatusNotice(notice));
            }
        });
    });
    Ok(digest(facts))
}

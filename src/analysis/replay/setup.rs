//! What some changes mean for one agent.

use super::change::{Change, Shrunk, ToolLoading, Whose};
use super::names::is_about;
use super::{Guess, Replayer};
use crate::analysis::model_name;
use crate::analysis::profile::{Load, LoadKind};
use crate::analysis::providers::Maker;
use crate::analysis::selection::Chosen;
use crate::analysis::work::{AgentWork, Tariff};
use crate::model::AgentKind;

/// Claude Code's own deferred tools come to about 8,000 tokens. They are the guess where the logs give no other.
const USUAL_DEFERRED_TOOLS: f64 = 20.0;
const USUAL_TOOL_TOKENS: f64 = 400.0;

/// Tools that were never loaded may be this many times larger than the guess, or smaller.
const TOOL_SIZE_SPREAD: f64 = 2.0;

pub struct Setup<'r, 'a> {
    pub replayer: &'r Replayer<'a>,
    pub by: Chosen<'a>,
    pub lifetime_ms: Option<u64>,
    /// For each of the agent's tariffs, the one that replaces it. Empty if its models stay.
    pub tariffs: Vec<Option<Tariff>>,
    /// The model changes only if the agent took its own from main, which the logs do not say.
    pub may_inherit: bool,
    pub compact_at: Option<f64>,
    pub tools: Option<ToolLoading>,
    /// For each of the agent's sources. Empty if none is cut.
    cuts: Vec<Cut>,
}

/// The share of a source that is left. Where two changes are about it, the smaller share holds.
#[derive(Clone, Copy)]
struct Cut {
    keep: f64,
    /// The same for the file that it reads, of which a part may be no smaller for it.
    file_keep: f64,
}

/// Whether a change for main, or for subagents, is for this agent. A program's helpers are its own business.
pub fn is_for(whose: Whose, agent: &AgentWork) -> bool {
    match agent.kind {
        AgentKind::Main => whose == Whose::Main,
        AgentKind::Helper => false,
        _ => whose == Whose::Subagents,
    }
}

/// Only Anthropic sells two lifetimes, and only some programs let their user choose.
pub fn can_choose_lifetime(by: Chosen) -> bool {
    by.remedies.cache_lifetime_settings.is_some()
        && by.agent.requests.tariffs.iter().any(|tariff| tariff.lineage.maker == Maker::Anthropic)
}

pub fn has_deferred_tools(agent: &AgentWork) -> bool {
    agent.deferred_tools > 0 || definitions(&agent.requests.loads) > 0.0
}

/// A fork shares main's cache, and so its model.
pub fn takes_model_of(whose: Whose, by: Chosen) -> bool {
    let keeps_mains = by.agent.is_fork && by.remedies.forks_keep_model && is_for(Whose::Subagents, by.agent);
    if keeps_mains { whose == Whose::Main } else { is_for(whose, by.agent) }
}

/// Another maker's model is no choice in a program that has one maker.
pub fn can_run(by: Chosen, maker: Maker) -> bool {
    maker == Maker::Other || by.remedies.maker.is_none_or(|own| own == maker)
}

/// The tokens of the tools that these loads brought.
pub fn definitions(loads: &[Load]) -> f64 {
    loads.iter().filter(|load| load.kind == LoadKind::Tools).map(|load| f64::from(load.tokens)).sum()
}

impl<'r, 'a> Setup<'r, 'a> {
    /// `None` if they leave the agent as it was.
    pub fn of(by: Chosen<'a>, changes: &[Change], replayer: &'r Replayer<'a>) -> Option<Self> {
        let mut setup = Setup {
            replayer,
            by,
            lifetime_ms: None,
            tariffs: Vec::new(),
            may_inherit: false,
            compact_at: None,
            tools: None,
            cuts: Vec::new(),
        };
        let (mut own_model, mut mains_model) = (None, None);
        for change in changes {
            match *change {
                Change::Cache { whose, lifetime_ms } if is_for(whose, by.agent) && can_choose_lifetime(by) => {
                    setup.lifetime_ms = Some(lifetime_ms);
                }
                Change::Model { whose, ref model } if takes_model_of(whose, by) => own_model = Some(model),
                Change::Model { whose: Whose::Main, ref model } if is_on_mains_model(by) => mains_model = Some(model),
                Change::CompactAt { tokens } if by.agent.kind != AgentKind::Helper => setup.compact_at = Some(tokens),
                Change::Tools(loading) if has_deferred_tools(by.agent) => setup.tools = Some(loading),
                Change::Shrink { what, ref name, keep } => setup.cut(what, name, keep),
                _ => {}
            }
        }
        if let Some(model) = own_model.or(mains_model) {
            setup.change_model(model);
            setup.may_inherit = own_model.is_none();
        }
        if let Some(list) = by.remedies.deferred_tool_list.filter(|_| setup.tools == Some(ToolLoading::Upfront)) {
            setup.cut(Shrunk::Reminder, list, 0.0);
        }
        let changes_sizes = !setup.cuts.is_empty() || setup.tools.is_some() || setup.compact_at.is_some();
        (changes_sizes || setup.lifetime_ms.is_some() || !setup.tariffs.is_empty()).then_some(setup)
    }

    fn cut(&mut self, what: Shrunk, name: &str, keep: f64) {
        let sources = &self.by.agent.sources;
        for (at, _) in sources.iter().enumerate().filter(|(_, source)| is_about(source, what, name)) {
            self.cuts.resize(sources.len(), Cut { keep: 1.0, file_keep: 1.0 });
            let cut = &mut self.cuts[at];
            let share = if what == Shrunk::File { &mut cut.file_keep } else { &mut cut.keep };
            *share = share.min(keep);
        }
    }

    fn change_model(&mut self, model: &str) {
        let requests = &self.by.agent.requests;
        // A model that never held the context, such as an advisor's, is not the agent's.
        let mut is_own = vec![false; requests.tariffs.len()];
        requests.steps().for_each(|entry| is_own[entry.tariff as usize] = true);
        let own_models: Vec<_> = requests.tariffs.iter().zip(is_own).filter(|it| it.1).map(|it| it.0.model()).collect();
        let name = model_name(model);
        let replacement = |tariff: &Tariff| {
            let is_changed = own_models.contains(&tariff.model()) && model_name(tariff.model()) != name;
            let new = is_changed.then(|| tariff.for_model(model, self.replayer.prices))??;
            can_run(self.by, new.lineage.maker).then_some(new)
        };
        let tariffs: Vec<_> = requests.tariffs.iter().map(replacement).collect();
        if tariffs.iter().any(Option::is_some) {
            self.tariffs = tariffs;
        }
    }

    /// The new size of a load, and whether the logs leave that open.
    pub fn tokens_of(&self, load: &Load, guess: Guess) -> (f64, bool) {
        let tokens = f64::from(load.tokens);
        let Some(&Cut { keep, file_keep }) = self.cuts.get(load.row as usize) else { return (tokens, false) };
        match load.kind {
            LoadKind::WholeFile => (tokens * keep.min(file_keep), false),
            LoadKind::PartOfFile if file_keep < keep => {
                let path = self.by.agent.sources[load.row as usize].row.target_key().unwrap_or_default();
                let (most, least) = (tokens * keep, tokens * file_keep);
                // The same lines are asked for, and they cannot be more than the whole of the smaller file.
                let likely = match self.replayer.file_tokens(path) {
                    Some(whole) => (whole * file_keep).clamp(least, most),
                    None => most.midpoint(least),
                };
                (guess.pick([most, likely, least]), true)
            }
            _ => (tokens * keep, false),
        }
    }

    /// How many of the deferred tools the agent never loaded, and a guess at their tokens.
    pub fn unloaded_tools(&self, guess: Guess) -> (f64, f64) {
        let agent = self.by.agent;
        let count = match agent.deferred_tools {
            0 => USUAL_DEFERRED_TOOLS,
            deferred => (f64::from(deferred) - agent.loaded_tools.len() as f64).max(0.0),
        };
        let tokens = count * self.replayer.tool_tokens().unwrap_or(USUAL_TOOL_TOKENS);
        (count, guess.pick([tokens * TOOL_SIZE_SPREAD, tokens, tokens / TOOL_SIZE_SPREAD]))
    }
}

fn is_on_mains_model(by: Chosen) -> bool {
    let (own, mains) = (&by.agent.requests.tariffs, by.session.agents.first().map(|main| &main.requests.tariffs));
    let is_mains = |tariff: &Tariff| mains.into_iter().flatten().any(|main| main.model() == tariff.model());
    is_for(Whose::Subagents, by.agent) && own.first().is_some_and(is_mains)
}

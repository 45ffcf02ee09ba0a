//! Changes that may cost quality. They are offered, and are no part of the plan.

use super::{Cases, Scope, Wording, about, fixes, with_saving};
use crate::analysis::Prices;
use crate::analysis::providers::Lineage;
use crate::analysis::replay::{Whose, cheaper_model, takes_model_of};
use crate::analysis::selection::Chosen;
use crate::analysis::wording::{count, dollars, number, short_list, tokens};
use crate::model::Advice;
use std::collections::BTreeSet;

/// The sizes that are tried, the mildest first. A smaller context than these leaves little room to work in.
const COMPACTION_TOKENS: [u64; 3] = [200_000, 150_000, 100_000];

/// A smaller size is offered only if it saves this many times what a milder one does.
const WORTH_GOING_LOWER: f64 = 1.5;

pub fn subagent_model(scope: &Scope, prices: &Prices) -> Option<Advice> {
    let subagents = scope.agents.iter().copied().filter(|&by| takes_model_of(Whose::Subagents, by));
    let subagents: Vec<_> = subagents.filter(|by| by.remedies.set_subagent_model.is_some()).collect();
    let makers: BTreeSet<_> = subagents.iter().filter_map(|by| by.remedies.maker).collect();
    let paying = makers.into_iter().filter_map(|maker| cheaper_model(maker, prices)).filter_map(|model| {
        let changes = vec![format!("subagent-model={model}")];
        Some((scope.saving_if_it_pays(&changes)?, changes, model))
    });
    let (saving, changes, model) = paying.max_by(|a, b| a.0.usd.total_cmp(&b.0.usd))?;

    let cheaper = saving.by_agent.iter().filter(|(_, usd)| *usd > 0.0);
    let cases: Cases = cheaper.map(|&(by, _)| by.case(None, 0, by.agent.cost.usd)).collect();
    let first_model = |by: Chosen<'_>| Some(by.agent.requests.tariffs.first()?.model().to_owned());
    let models = Vec::from_iter(BTreeSet::from_iter(cases.agents().filter_map(first_model)));
    let of_its_maker = cases.agents().filter(|by| by.remedies.maker == Some(Lineage::of(model).maker));
    let wording = Wording {
        title: "Run subagents on a cheaper model".to_owned(),
        message: format!(
            "{}{} cost {} on {}. The saving is for the same work on {model}; its quality is yours to judge.",
            count(cases.len(), "subagent"),
            cases.in_sessions(),
            dollars(cases.usd()),
            short_list(&models)
        ),
        fix: fixes(of_its_maker, |by| Some(by.remedies.set_subagent_model?(model))),
    };
    let advice = Advice { is_trade_off: true, ..cases.advice("subagent-model", wording) };
    Some(about(Some(model))(with_saving(advice, changes, &saving)))
}

pub fn earlier_compaction(scope: &Scope) -> Option<Advice> {
    let over = |size: u64| {
        scope.agents.iter().copied().filter(move |by| by.agent.peak_tokens > size && by.remedies.compact_at.is_some())
    };
    let paying = COMPACTION_TOKENS.into_iter().filter(|&size| over(size).next().is_some()).filter_map(|size| {
        let changes = vec![format!("compact-at={}k", size / 1000)];
        Some((scope.saving_if_it_pays(&changes)?, changes, size))
    });
    let (saving, changes, size) =
        paying.reduce(|milder, lower| if lower.0.usd >= WORTH_GOING_LOWER * milder.0.usd { lower } else { milder })?;

    let cases: Cases = over(size).map(|by| by.case(None, by.agent.peak_tokens, by.agent.cost.usd)).collect();
    let wording = Wording {
        title: "Compact earlier".to_owned(),
        message: format!(
            "{}{} grew past {} tokens, to as much as {}, and each request paid for all of it. A compaction loses \
             detail; whether that matters is yours to judge.",
            count(cases.len(), "context"),
            cases.in_sessions(),
            number(size),
            tokens(cases.0.iter().map(|case| case.tokens).max()?)
        ),
        fix: fixes(cases.agents(), |by| Some(by.remedies.compact_at?(size, by.agent.window_tokens))),
    };
    Some(with_saving(Advice { is_trade_off: true, ..cases.advice("late-compaction", wording) }, changes, &saving))
}

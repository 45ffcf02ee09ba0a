//! The models that are worth trying in place of the logged ones.

use crate::analysis::providers::{Lineage, Maker};
use crate::analysis::selection::Selection;
use crate::analysis::{Prices, model_name};

/// A maker's lines of models, from the strongest down: its ids without their versions.
fn lines(maker: Maker) -> &'static [&'static str] {
    match maker {
        Maker::Anthropic => &["claude-opus", "claude-sonnet", "claude-haiku"],
        Maker::OpenAi => &["gpt-sol", "gpt-terra", "gpt-luna"],
        Maker::Google => &["gemini-pro", "gemini-flash", "gemini-flash-lite"],
        Maker::Other => &[],
    }
}

fn newest(line: &str, prices: &Prices) -> Option<&'static str> {
    let is_word = |word: &&str| word.parse::<u32>().is_err() && *word != "preview";
    let is_of_line = |id: &&str| id.split(['-', '.']).filter(is_word).eq(line.split('-'));
    prices.model_ids().filter(is_of_line).max_by_key(|id| Lineage::of(id).version)
}

/// The newest of the maker's middle line.
pub fn cheaper_model(maker: Maker, prices: &Prices) -> Option<&'static str> {
    newest(lines(maker).get(1)?, prices)
}

/// The newest of each line of the makers in the logs, and then the logged models.
pub fn models_on_offer(selection: &Selection, prices: &Prices) -> Vec<String> {
    let tariffs = selection.agents.iter().flat_map(|by| &by.agent.requests.tariffs);
    let mut logged: Vec<_> = tariffs.map(|tariff| (tariff.model(), tariff.lineage.maker)).collect();
    logged.sort_unstable();
    logged.dedup();
    let mut makers: Vec<_> = logged.iter().map(|(_, maker)| *maker).collect();
    makers.sort_unstable();
    makers.dedup();

    let newest_ids = makers.into_iter().flat_map(lines).filter_map(|line| newest(line, prices));
    let mut offered = Vec::<String>::new();
    for id in newest_ids.chain(logged.iter().map(|(name, _)| *name)) {
        if offered.iter().all(|earlier| model_name(earlier) != model_name(id)) {
            offered.push(id.to_owned());
        }
    }
    offered
}

//! Usage, from records and from the totals of each process.

use crate::logs::*;
use crate::{outline, session, start};
use serde_json::json;

#[test]
fn totals_add_only_what_no_record_or_earlier_total_has_told() {
    let old = start().reply().shutdown(1, [1000, 10, 0], &[("main", 1, [1000, 10, 0])]);
    let upgraded = (old.resume().prompt("More.").paid([1500, 20, 1000]).reply()).shutdown(
        2,
        [2500, 30, 1000],
        &[("main", 2, [2500, 30, 1000])],
    );
    let session = session(&upgraded);
    assert_eq!(outline(&session), ["main Completed 2 1500"]);
    assert!(!session.cost.is_lower_bound && (session.cost.usd - 0.00175).abs() < 1e-9, "{:?}", session.cost);
}

#[test]
fn totals_that_began_afresh_after_a_resume_count_whole() {
    let first = start().reply().shutdown(1, [1000, 10, 0], &[]).resume().prompt("More.").reply();
    assert_eq!(outline(&session(&first.clone().shutdown(1, [1200, 20, 0], &[]))), ["main Completed 2 2200"]);
    assert_eq!(outline(&session(&first.shutdown(2, [2200, 30, 0], &[]))), ["main Completed 2 2200"]);
}

#[test]
fn totals_that_are_not_split_by_agent_are_charged_to_none() {
    let session = session(&start().dispatch("1").reply().ended(false).reply().shutdown(3, [3000, 30, 0], &[]));
    assert_eq!(outline(&session), ["main Completed 0 0", "a1 Completed 0 0", "unattributed Completed 3 3000"]);
    assert!(session.agents[1].cost.is_lower_bound && !session.cost.is_lower_bound);
    assert!(session.agents.iter().all(|agent| agent.context.is_none()));
}

#[test]
fn a_process_with_no_records_and_no_totals_leaves_a_lower_bound() {
    let emptied = start().reply().event("session.shutdown", json!({"modelMetrics": {}}));
    let resumed = start().reply().resume().prompt("More.").paid([100, 1, 0]).reply();
    for log in [start().reply(), emptied, resumed] {
        assert!(session(&log).cost.is_lower_bound);
    }
    assert!(!session(&start().paid([100, 1, 0]).reply()).cost.is_lower_bound);
}

#[test]
fn a_compaction_is_added_to_the_totals_and_is_no_context() {
    let summary = json!({"success": true, "trigger": "manual", "compactionTokensUsed": usage([5000, 50, 0])});
    let log = start().paid([1000, 10, 0]).reply().event("session.compaction_complete", summary);
    let session = session(&log.shutdown(1, [1000, 10, 0], &[]));
    assert_eq!(outline(&session), ["main Completed 2 6000"]);
    let context = session.agents[0].context.as_ref().unwrap();
    assert_eq!((context.peak_tokens, context.window_tokens), (1000, Some(128_000)));
}

#[test]
fn a_fork_counts_neither_the_events_nor_the_totals_that_it_copied() {
    let original = start().dispatch("1").reply().ended(false).reply().shutdown(3, [3000, 30, 0], &[]);
    let fork = session(&original.fork("fork").prompt("Now the wheat.").reply().shutdown(4, [3500, 35, 0], &[]));
    assert_eq!(outline(&fork), ["main Completed 1 500"]);
    assert_eq!((fork.inherited_usage.input_tokens, fork.title.as_deref()), (3000, Some("Now the wheat.")));
}

#[test]
fn a_record_with_more_cached_tokens_than_input_leaves_the_sums_as_they_are_stated() {
    let log = start().paid([9000, 10, 0]).reply().prompt("More.").paid([2000, 10, 5000]).reply();
    let usage = session(&log.shutdown(2, [11_000, 20, 5000], &[])).usage;
    assert_eq!((usage.input_tokens, usage.cache_read_input_tokens), (6000, 5000));
}

#[test]
fn the_models_time_is_known_without_usage_records() {
    let log = Log::new("mill", 0).prompt("Grind.").reply().prompt("More.").reply();
    let session = session(&log.shutdown(2, [1000, 10, 0], &[]));
    assert_eq!(session.agents[0].time.map(|time| (time.model_ms, time.user_ms)), Some((2000, 1000)));
}

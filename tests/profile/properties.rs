//! What holds of a replay for any work, on random logs.

use crate::*;
use fastrand::Rng;

const LIBRARIES: u64 = 25;
const MODELS: [&str; 3] = [OPUS, "claude-sonnet-4-5", "claude-haiku-4-5"];

fn random_chat(log: Log, rng: &mut Rng) -> Chat {
    let mut second = rng.i64(0..4000);
    let start = Chat { is_hour: rng.bool(), ..Chat::new(log.at(second), rng.u64(9000..30_000)) };
    let mut chat = start.sharing(rng.u64(0..2) * 8000).read("/a.md", 6000).search(&["a"]);
    for _ in 0..rng.u64(5..30) {
        let tokens = rng.u64(10..12_000);
        chat = match rng.u8(0..9) {
            0 | 1 => chat.read(["/a.md", "/b.md"][rng.usize(0..2)], tokens),
            2 => chat.call("Read", json!({"file_path": "/a.md", "limit": 90}), tokens),
            3 => chat.call("Bash", json!({"command": "git log"}), tokens),
            4 => chat.search(&["b", "c"]),
            5 => chat.reply().cold(),
            6 => Chat { model: MODELS[rng.usize(0..3)], ..chat.reply() }.cold(),
            7 => Chat { cached: 0, pending: 35_000, ..chat.edit(|log| log.compaction("auto", 90_000, None)) },
            _ => {
                let pause = [200, 900, 5000][rng.usize(0..3)];
                second += pause + 100;
                let chat = chat.reply().prompt_at(second);
                if pause > 3600 || pause > 300 && !chat.is_hour { chat.cold() } else { chat }
            }
        };
    }
    chat.call("Bash", json!({"command": "git log"}), 100).reply()
}

fn for_each_library(check: impl Fn(&mut Library, &mut Rng)) {
    for seed in 0..LIBRARIES {
        let mut rng = Rng::with_seed(seed);
        println!("seed {seed}");
        let logs = [Log::main(), Log::session(OTHER), Log::agent("a1")];
        check(&mut library(logs.map(|log| random_chat(log, &mut rng))), &mut rng);
    }
}

#[test]
fn no_change_gives_the_logged_cost_and_so_does_one_that_leaves_all_as_it_was() {
    for_each_library(|library, _| {
        let logged_usd = library.report().cost.usd;
        let none = try_what_if(library, &[""; 0]).unwrap();
        assert_eq!((none.usd, none.logged_usd, none.saving_range_usd), (logged_usd, logged_usd, [0.0; 2]));
        // This one walks every request.
        let all_left = try_what_if(library, &["start=100%", "file:a.md=100%", "tool:git=100%"]).unwrap();
        all_left.saving_range_usd.into_iter().for_each(|usd| assert_usd(usd, 0.0));
    });
}

#[test]
fn the_order_of_changes_does_not_matter_and_the_saving_lies_in_its_range() {
    let choices = [
        ["cache=5m", "cache=1h"],
        ["subagent-cache=5m", "subagent-cache=1h"],
        ["model=claude-sonnet-5", "model=claude-haiku-4-5"],
        ["subagent-model=claude-sonnet-5", "subagent-model=claude-opus-4-6"],
        ["compact-at=50k", "compact-at=150k"],
        ["tools=first", "tools=upfront"],
        ["file:a.md=25%", "file:a.md=0%"],
        ["tool:Read=50%", "tool:git=10%"],
        ["start=80%", "output:text=50%"],
    ];
    for_each_library(|library, rng| {
        let mut changes = Vec::from_iter(choices.iter().filter_map(|pair| pair.get(rng.usize(0..3))));
        let first = try_what_if(library, &changes).unwrap();
        rng.shuffle(&mut changes);
        let second = try_what_if(library, &changes).unwrap();
        assert_eq!((first.usd, first.saving_range_usd), (second.usd, second.saving_range_usd));
        assert_eq!(first.assumptions, second.assumptions);
        assert!(first.each.iter().all(|alone| second.each.contains(alone)));
        let [low, high] = first.saving_range_usd;
        assert!(low <= first.saving_usd && first.saving_usd <= high && first.usd > 0.0, "{first:?}");
    });
}

#[test]
fn advice_saves_what_its_changes_do_and_the_plan_what_they_do_together() {
    for_each_library(|library, _| {
        let profile = library.profile(None, None);
        let paying: Vec<_> = profile.advice.iter().map_while(|it| Some((it, it.saving_usd?))).collect();
        assert!(!paying.is_empty() && paying.is_sorted_by(|a, b| a.1 >= b.1));
        assert!(profile.advice[paying.len()..].iter().all(|it| it.changes.is_empty()));
        for (advice, saving_usd) in paying {
            assert_eq!(try_what_if(library, &advice.changes).unwrap().saving_usd, saving_usd);
            assert!(saving_usd >= 0.01 * profile.cost.usd && advice.saving_range_usd.unwrap()[0] >= 0.0);
            assert_eq!(advice.changes.iter().all(|change| profile.plan.changes.contains(change)), !advice.is_trade_off);
        }
        assert_eq!(try_what_if(library, &profile.plan.changes).unwrap().saving_usd, profile.plan.saving_usd);
    });
}

#[test]
fn every_change_that_a_row_names_can_be_replayed() {
    for_each_library(|library, _| {
        let keys: Vec<_> = library.profile(None, None).rows.into_iter().filter_map(|row| row.change).collect();
        assert!(keys.len() > 4);
        keys.iter().for_each(|key| assert!(try_what_if(library, &[format!("{key}=50%")]).is_ok(), "{key}"));
    });
}

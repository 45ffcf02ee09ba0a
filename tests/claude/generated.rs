//! Random drops that mix every layout with every kind of copy, and other ways to spell them.

use crate::logs::*;
use fastrand::Rng;
use serde_json::{Value, json};

const MODELS: [&str; 4] = [HAIKU, "claude-opus-4-7", "claude-sonnet-4-5", "house-model"];
const SKILLS: [&str; 3] = ["money", "shop:style", "café"];

struct Writer<'r> {
    random: &'r mut Rng,
    ids: u32,
    logs: Vec<Log>,
}

/// One or two sessions. A sidecar is a log of one record.
pub fn logs(random: &mut Rng) -> Vec<Log> {
    let mut writer = Writer { random, ids: 0, logs: Vec::new() };
    let main = writer.work(Log::main().typed("plan", "\"é\" </>"), 0);
    if writer.random.bool() {
        let marks = [json!({}), json!({"sessionId": OTHER}), json!({"sessionId": OTHER, "sessionKind": "bg"})];
        let copy = Log::session(OTHER).copying(&main, writer.random.choice(marks).unwrap()).at(5000).prompt("On");
        let copy = writer.work(copy, 3);
        writer.logs.push(copy);
    }
    if writer.random.u32(..6) > 0 {
        writer.logs.push(main);
    }
    writer.logs
}

impl Writer<'_> {
    fn id(&mut self, prefix: &str) -> String {
        self.ids += 1;
        format!("{prefix}{}", self.ids)
    }

    fn work(&mut self, mut log: Log, depth: u32) -> Log {
        for _ in 0..self.random.u32(3..9) {
            let (id, skill) = (self.id("t"), self.random.choice(SKILLS).unwrap());
            log = match self.random.u32(..12) {
                0 => log.skill(&id, skill),
                1 => log.preload(skill, self.random.usize(100..900)),
                2 => log.compaction("auto", 170_000, Some(9000)),
                3 => log.call(&id, "Bash", json!({"command": "make", "clé": 1})).error(&id, "Exit <2>"),
                4 => log.api_error("API Error: 529").reply(&id, [0; 4]).by("<synthetic>"),
                5 => log.stamped(json!({"cwd": format!("/shop/{id}"), "gitBranch": id})).prompt("Move on."),
                6..9 if depth < 2 => self.delegate(log, &id, depth),
                _ => self.response(log, &id),
            };
        }
        log
    }

    fn response(&mut self, mut log: Log, id: &str) -> Log {
        let [input, output, read, write] = [50, 900, 190_000, 30_000].map(|most| self.random.u64(1..most));
        let model = self.random.choice(MODELS).unwrap();
        for _ in 0..self.random.u32(..3) {
            log = log.line(id, text("First 😀"), [input, 1, read, write], None).by(model);
        }
        log.reply(id, [input, output, read, write]).by(model)
    }

    fn delegate(&mut self, log: Log, call: &str, depth: u32) -> Log {
        let id = self.id("a");
        let prompt = format!("Do \"{id}\"\n<é>");
        let start = Log::agent(&id).at(self.random.i64(0..900)).stamped(json!({"gitBranch": id}));
        let agent = self.work(start.prompt(&prompt), depth + 1);
        let log = log.dispatch_with(call, json!({"prompt": prompt, "clé": 1}));
        let log = match self.random.u32(..6) {
            0 => log.completed(call, &id),
            1 => log.launched(call, &id).prompt(&notification(&id, call, "failed")),
            2 => log.result(call, &format!("Fine.\nagentId: {id}")),
            3 if depth == 0 => log.progress(call, &agent),
            4 => {
                let sidecar = Log::main().bare(json!({"agentType": "reviewer", "toolUseId": call}));
                self.logs.push(sidecar.saved_as(&agent.path.replace(".jsonl", ".meta.json")));
                log
            }
            _ => log,
        };
        self.logs.push(agent);
        log
    }
}

/// Which characters an encoder writes as `\u` escapes.
pub type Escapes = fn(char) -> bool;

/// As JavaScript, Python, Go and .NET write them, and at worst.
pub const ESCAPES: [Escapes; 5] =
    [|_| false, |c| !c.is_ascii(), |c| "<>&".contains(c), |c| !c.is_ascii() || "<>&'\"+".contains(c), |_| true];

/// The same JSON with its keys shuffled and spaces strewn in.
pub fn respell(value: &Value, escapes: Escapes, random: &mut Rng) -> String {
    let string = |text: &str| {
        let spell = |c: char| match c {
            _ if escapes(c) => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
            '"' | '\\' | '\n' => c.escape_default().to_string(),
            _ => c.to_string(),
        };
        format!("\"{}\"", text.chars().map(spell).collect::<String>())
    };
    let space = ["", " ", "\t"][random.usize(..3)];
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| respell(item, escapes, random)).collect();
            format!("[{space}{}]", items.join(", "))
        }
        Value::Object(members) => {
            let member =
                |(key, value): (&String, _)| format!("{}{space}: {}", string(key), respell(value, escapes, random));
            let mut members: Vec<_> = members.iter().map(member).collect();
            random.shuffle(&mut members);
            format!("{{{space}{}{space}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}

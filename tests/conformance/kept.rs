//! A kept library in memory, opened and stored in the order that the package does it.

use super::Files;
use serde_json::{Value, json};
use sidetrace::engine::{Engine, Linking, Task, TimeZones};
use sidetrace::model::{Report, Session};
use sidetrace::{Digest, select};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Storage {
    history: BTreeMap<String, Vec<u8>>,
    index: Option<Vec<u8>>,
    updates: u32,
}

fn order(engine: &mut Engine, order: Value, bytes: &[u8]) -> Value {
    engine.order(&order.to_string(), bytes).unwrap().parse().unwrap()
}

fn ask<T: serde::de::DeserializeOwned>(engine: &Engine, question: Value) -> T {
    let mut answer = Vec::new();
    let zones = TimeZones { day_of: &mut |_| String::new(), zone_offset: &mut |_, _| None };
    let mut write = |piece: &[u8]| {
        answer.extend_from_slice(piece);
        true
    };
    engine.ask(&question.to_string(), true, zones, &mut write).unwrap();
    serde_json::from_slice(&answer).unwrap()
}

impl Storage {
    /// Opens the library, brings it up to date with the files that are there now, and stores it.
    pub fn update(&mut self, files: &Files) -> Report {
        self.update_with(files, json!({}))
    }

    pub fn update_with(&mut self, files: &Files, settings: Value) -> Report {
        let mut engine = self.open(settings);
        read(&mut engine, files);
        order(&mut engine, json!({ "setLoading": { "isLoading": false } }), &[]);
        engine.refresh(&mut || true);
        while let Value::Array(changes) = order(&mut engine, json!({ "nextBatch": {} }), &[]) {
            for change in changes {
                let (name, bytes) = (change["name"].as_str().unwrap().to_owned(), engine.take_bytes());
                if change["area"] == "index" {
                    self.index = Some(bytes);
                } else if change["isRemoval"] == true {
                    self.history.remove(&name);
                } else {
                    self.history.insert(name, bytes);
                }
            }
        }
        let ids: Vec<String> = ask(&engine, json!({ "sessionIds": {} }));
        let mut report: Report = ask(&engine, json!({ "totals": {} }));
        report.sessions = ids.iter().map(|id| ask::<Session>(&engine, json!({ "session": { "id": id } }))).collect();
        report
    }

    /// As after an update of sidetrace.
    pub fn lose_cache(&mut self) {
        self.index = None;
    }

    fn open(&mut self, settings: Value) -> Engine {
        self.updates += 1;
        let mut engine = Engine::default();
        order(&mut engine, json!({ "configure": { "settings": settings } }), &[]);
        order(&mut engine, json!({ "startKeeping": { "unique": format!("{}-", self.updates) } }), &[]);
        order(&mut engine, json!({ "setLoading": { "isLoading": true } }), &[]);
        if let Some(index) = &self.index {
            order(&mut engine, json!({ "restoreIndex": {} }), index);
        }
        for (name, bytes) in &self.history {
            order(&mut engine, json!({ "restoreRecord": { "name": name } }), bytes);
        }
        order(&mut engine, json!({ "finishHistory": {} }), &[]);
        engine
    }
}

fn read(engine: &mut Engine, files: &Files) {
    let bytes_of = |path: &str| &files.iter().find(|(other, _)| other == path).unwrap().1;
    for file in select(&files.iter().map(|(path, _)| path).collect::<Vec<_>>()) {
        let (path, (format, group)) = (file.path(), file.place());
        let stamp = json!({ "size": bytes_of(path).len(), "modified": 0 });
        let file = json!({ "path": path, "format": format, "group": group, "stamp": stamp });
        order(engine, json!({ "open": { "files": [file] } }), &[]);
    }
    loop {
        let jobs = order(engine, json!({ "takeJobs": { "isLast": true } }), &[]);
        let Some(jobs) = jobs.as_array().filter(|jobs| !jobs.is_empty()) else { return };
        for job in jobs {
            let mut linking = Linking::new(&engine.take_bytes()).unwrap();
            for file in job["files"].as_array().unwrap() {
                let work = json!({ "kind": "digest", "path": file["path"], "format": file["format"] });
                let mut task = Task::from_json(&work.to_string()).unwrap();
                task.feed(bytes_of(file["path"].as_str().unwrap()));
                linking.add(Digest::decode(task.finish(None)).unwrap());
            }
            order(engine, json!({ "finishJob": { "id": job["id"] } }), &linking.finish(None));
        }
    }
}

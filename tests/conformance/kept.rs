//! A kept library in memory, opened and stored in the order that the package does it.

use super::Files;
use sidetrace::keep::{Area, Keeper, Stamp};
use sidetrace::model::Report;
use sidetrace::{Library, Reader, select};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Storage {
    items: BTreeMap<(Area, String), Vec<u8>>,
    updates: u32,
}

impl Storage {
    /// Opens the library, brings it up to date with the files that are there now, and stores it.
    pub fn update(&mut self, files: &Files) -> Report {
        let (mut library, mut keeper) = self.open();
        for file in select(&files.iter().map(|(path, _)| path).collect::<Vec<_>>()) {
            let bytes = &files.iter().find(|(path, _)| path == file.path()).unwrap().1;
            let stamp = Some(Stamp { size: bytes.len() as f64, modified: 0.0, identity: None });
            if keeper.stamp(file.path()) == stamp {
                keeper.set_open(&mut library, file.path(), true);
            } else {
                let mut reader = Reader::new(&file);
                reader.feed(bytes);
                keeper.add(&mut library, reader.finish(), stamp);
            }
        }
        keeper.note_input();
        while !keeper.link(&mut library, &mut |_| true) {}
        while keeper.next_batch(&mut library, &mut |area, name, bytes| match bytes {
            Some(bytes) => _ = self.items.insert((area, name.to_owned()), bytes.to_vec()),
            None => _ = self.items.remove(&(area, name.to_owned())),
        }) {}
        library.report()
    }

    /// As after an update of sidetrace.
    pub fn lose_cache(&mut self) {
        self.items.retain(|(area, _), _| *area == Area::History);
    }

    fn open(&mut self) -> (Library, Keeper) {
        self.updates += 1;
        let mut library = Library::default();
        let mut keeper = Keeper::new(&library, format!("{}-", self.updates));
        let stored = |wanted| {
            let items = self.items.iter().filter(move |((area, _), _)| *area == wanted);
            items.map(|((_, name), bytes)| (name.clone(), bytes.clone()))
        };
        stored(Area::Index).for_each(|(_, bytes)| keeper.restore_index(&mut library, bytes));
        for (name, bytes) in stored(Area::History) {
            assert!(keeper.restore_record(&mut library, name, bytes).unwrap().is_some(), "a record is damaged");
        }
        keeper.finish_history(&mut library);
        stored(Area::Digests).for_each(|(name, bytes)| keeper.restore_digest(&mut library, name, bytes));
        keeper.finish_restoring(&mut library);
        (library, keeper)
    }
}

//! The Rust section of `fixtures/public-api.txt` still holds: each of its lines stands beside code that compiles only
//! while it does.

use sidetrace::model::{Overview, Report, Session, Settings, Timestamp};
use sidetrace::{Digest, Library, LogFile, Reader, Resume, SettingsError, overview, select};

type DayOf<'a> = &'a mut dyn FnMut(Timestamp) -> String;

/// Gives the line back.
fn holds<Item>(line: &str, _item: Item) -> &str {
    line
}

#[test]
fn every_recorded_item_is_still_there() {
    let checked = [
        holds("pub mod model;", None::<Report>),
        holds("pub use analysis::overview;", overview),
        holds("pub use formats::{LogFile, select};", None::<LogFile>),
        holds("pub use library::{Library, SettingsError};", None::<(Library, SettingsError)>),
        holds("pub use reader::{Digest, Reader, Resume};", None::<(Digest, Reader, Resume)>),
        #[cfg(feature = "fuzzing")]
        holds("pub use scan::equivalence;", {
            #[expect(unused_imports)]
            use sidetrace::equivalence;
            0
        }),
        holds::<fn(&LogFile) -> &str>("pub fn path(&self) -> &str", LogFile::path),
        holds::<fn(&[String]) -> Vec<LogFile>>("pub fn select(paths: &[impl AsRef<str>]) -> Vec<LogFile>", select),
        holds::<fn(&mut Library, Settings) -> Result<(), SettingsError>>(
            "pub fn configure(&mut self, settings: Settings) -> Result<(), SettingsError>",
            Library::configure,
        ),
        holds::<fn(&mut Library, Digest)>("pub fn add(&mut self, digest: Digest)", Library::add),
        holds::<fn(&mut Library, &str)>("pub fn remove(&mut self, path: &str)", Library::remove),
        holds::<fn(&Library, &LogFile) -> Option<Resume>>(
            "pub fn resume(&self, file: &LogFile) -> Option<Resume>",
            Library::resume,
        ),
        holds::<fn(&mut Library) -> Report>("pub fn report(&mut self) -> Report", Library::report),
        holds::<fn(&Resume) -> u64>("pub fn offset(&self) -> u64", Resume::offset),
        holds::<fn(&LogFile) -> Reader>("pub fn new(file: &LogFile) -> Self", Reader::new),
        holds::<fn(&LogFile, Resume) -> Reader>(
            "pub fn resume(file: &LogFile, resume: Resume) -> Self",
            Reader::resume,
        ),
        holds::<fn(&mut Reader, &[u8])>("pub fn feed(&mut self, chunk: &[u8])", Reader::feed),
        holds::<fn(Reader) -> Digest>("pub fn finish(mut self) -> Digest", Reader::finish),
        holds::<fn(Reader, &str) -> Digest>("pub fn fail(self, reason: &str) -> Digest", Reader::fail),
        holds::<fn(&[&Session], DayOf) -> Overview>(
            "pub fn overview(sessions: &[&Session], day_of: &mut dyn FnMut(Timestamp) -> String) -> Overview",
            overview,
        ),
        holds::<fn(i64) -> Option<Timestamp>>(
            "pub fn from_millis(millis: i64) -> Option<Self>",
            Timestamp::from_millis,
        ),
        holds::<fn(Timestamp) -> i64>("pub fn millis(self) -> i64", Timestamp::millis),
    ];
    let record = include_str!("fixtures/public-api.txt").lines().skip_while(|line| *line != "# Rust").skip(1);
    // `choose` is in a private module and was never exported, so no user can have called it.
    let is_reachable = |line: &&str| {
        !line.starts_with("pub fn choose(") && (cfg!(feature = "fuzzing") || *line != "pub use scan::equivalence;")
    };
    assert_eq!(record.filter(is_reachable).collect::<Vec<_>>(), checked);
}

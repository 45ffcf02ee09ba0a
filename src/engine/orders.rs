//! What a host tells the engine: which files there are, what its threads have made of them, and what is stored.

use super::{Engine, read_settings};
use crate::pipeline::candidates::Wanted;
use crate::pipeline::glimpse::{Ends, glimpse};
use crate::pipeline::groups::{OpenFile, Stamp};
use crate::pipeline::keep::{Keeper, ListedRecord};
use serde::{Deserialize, Serialize};

/// Some come with bytes, and some leave bytes to be taken with [`Engine::take_bytes`].
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Order {
    Configure {
        #[cfg_attr(test, ts(type = "unknown"))]
        settings: serde_json::Value,
    },
    /// The library will stay open and be asked again and again.
    StayOpen {},
    /// While loading, what has been read so far is shown but not kept.
    SetLoading {
        is_loading: bool,
    },
    Open {
        files: Vec<OpenFile>,
    },
    /// The files are gone. A kept library holds on to what they said.
    Close {
        paths: Vec<String>,
    },
    /// A folder could not be listed, or with no reason it now can.
    NoteFolder {
        path: String,
        reason: Option<String>,
    },
    NoteRoots {
        roots: Vec<String>,
    },
    SetLive {
        paths: Vec<String>,
    },
    /// Gives a list of `LinkJob`, and leaves each one's bytes.
    TakeJobs {
        is_last: bool,
    },
    /// With the bytes that its linking gave.
    FinishJob {
        id: u32,
    },
    AbandonJob {
        id: u32,
    },
    /// Gives a boolean.
    HasSessionIn {
        paths: Vec<String>,
    },
    /// With the file's two ends, of equal length. It is opened only if `OpenCandidates` calls for it.
    Offer {
        file: OpenFile,
        created: f64,
    },
    /// Gives a list of the projects that offered files name.
    OfferedProjects {},
    /// Gives false if no more files are called for.
    OpenCandidates {
        wanted: Wanted,
        /// The wanted sessions among those read so far, newest first. Left out if one that is named is not there.
        chosen: Option<Vec<String>>,
    },
    /// Gives a list of `TranscriptFile`, or null if there is no such session or agent.
    TranscriptFiles {
        session_id: String,
        agent_id: Option<String>,
    },

    StartKeeping {
        unique: String,
    },
    /// With its bytes.
    RestoreIndex {},
    /// Left out if a record has been written after the index.
    ListHistory {
        records: Option<Vec<ListedRecord>>,
    },
    /// Gives a boolean.
    NeedsHistory {},
    /// With its bytes. Fails if a later release wrote it.
    RestoreRecord {
        name: String,
    },
    FinishHistory {},
    /// Gives a list of `KeptChange` and leaves each one's bytes, or gives null.
    NextBatch {},
    UndoBatch {},
    StopKeeping {},
}

/// What a turn of bringing the sessions up to date did.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Refreshed {
    /// The sessions that have changed, come or gone.
    pub ids: Vec<String>,
    pub is_done: bool,
}

impl Engine {
    /// `order` is the JSON of an `Order`, and the answer is JSON too. A failure is fit to show.
    pub fn order(&mut self, order: &str, bytes: &[u8]) -> Result<String, String> {
        let Engine { library, keeper, outbox, returned } = self;
        match serde_json::from_str(order).map_err(|error| error.to_string())? {
            Order::Configure { settings } => {
                library.configure(read_settings(settings)?).map_err(|it| it.to_string())?
            }
            Order::StayOpen {} => library.is_lasting = true,
            Order::SetLoading { is_loading } => library.is_loading = is_loading,
            Order::Open { files } => files.into_iter().for_each(|file| library.open(file)),
            Order::Close { paths } => paths.iter().for_each(|path| library.remove(path)),
            Order::NoteFolder { path, reason } => {
                library.note("unreadable-folder", &path, reason.map(|it| format!("It could not be opened: {it}")));
            }
            Order::NoteRoots { roots } => library.note_roots(roots),
            Order::SetLive { paths } => library.set_live(paths),
            Order::TakeJobs { is_last } => {
                let mut jobs = library.take_jobs(is_last && returned.is_empty());
                jobs.append(returned);
                outbox.extend(jobs.iter_mut().map(|job| std::mem::take(&mut job.order)));
                return json(&jobs);
            }
            Order::FinishJob { id } => {
                library.finish_job(id, postcard::from_bytes(bytes).map_err(|error| error.to_string())?)
            }
            Order::AbandonJob { id } => library.abandon_job(id),
            Order::HasSessionIn { paths } => return json(&library.has_session_in(&paths)),
            Order::Offer { file, created } => {
                let (head, tail) = bytes.split_at(bytes.len() / 2);
                let ends =
                    |stamp: Stamp| Ends { head, tail, size: stamp.size as u64, times: (created, stamp.modified) };
                let glimpse = glimpse(&file.path, file.format, || file.stamp.map(ends));
                library.candidates.offer(file, glimpse);
            }
            Order::OfferedProjects {} => return json(&library.candidates.projects()),
            Order::OpenCandidates { wanted, chosen } => {
                return json(&library.open_candidates(&wanted, chosen.as_deref()));
            }
            Order::TranscriptFiles { session_id, agent_id } => {
                return json(&library.transcript_files(&session_id, agent_id.as_deref()));
            }
            Order::StartKeeping { unique } => *keeper = Some(Keeper::new(library, unique)),
            Order::StopKeeping {} => *keeper = None,
            order => return self.order_keeper(order, bytes),
        }
        json(&())
    }

    fn order_keeper(&mut self, order: Order, bytes: &[u8]) -> Result<String, String> {
        let Engine { library, keeper: Some(keeper), outbox, .. } = self else { return json(&()) };
        match order {
            Order::RestoreIndex {} => keeper.restore_index(library, bytes),
            Order::ListHistory { records: Some(records) } => keeper.list_history(&records),
            Order::ListHistory { records: None } => keeper.renew_index(),
            Order::NeedsHistory {} => return json(&keeper.needs_history(library)),
            Order::RestoreRecord { name } => {
                keeper.restore_record(library, name, bytes.to_vec()).map_err(|version| {
                    format!("a newer sidetrace wrote it (history version {version}). Update sidetrace")
                })?
            }
            Order::FinishHistory {} => keeper.finish_history(library),
            Order::NextBatch {} => {
                let mut batch = keeper.next_batch(library);
                outbox.extend(batch.iter_mut().flatten().map(|change| std::mem::take(&mut change.bytes)));
                return json(&batch);
            }
            Order::UndoBatch {} => keeper.undo_batch(),
            _ => {}
        }
        json(&())
    }

    /// The next of the bytes that an order left.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        self.outbox.pop_front().unwrap_or_default()
    }

    /// Brings the sessions up to date while `goes_on`, which lets a host share its thread. Gives a `Refreshed`.
    pub fn refresh(&mut self, goes_on: &mut dyn FnMut() -> bool) -> String {
        let is_done = self.library.refresh(goes_on);
        if let Some(keeper) = self.keeper.as_mut().filter(|_| is_done) {
            keeper.take_over(&mut self.library);
        }
        json(&Refreshed { ids: self.library.take_changed(), is_done }).unwrap_or_default()
    }
}

fn json(value: &impl Serialize) -> Result<String, String> {
    serde_json::to_string(value).map_err(|error| error.to_string())
}

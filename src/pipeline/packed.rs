//! A recording as a library holds it: as bytes, with an outline that spares most work from unpacking them.

use super::claims::Claims;
use super::keep::record;
use crate::model::{Status, Usage};
use crate::recording::{RecordedFile, Recording};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A larger buffer is not held on to.
const MAX_BUFFER_BYTES: usize = 1 << 20;

/// One copy of a session, before the other sessions have had their say.
pub struct Packed {
    pub outline: Outline,
    /// `None` while a kept library has only its index.
    body: Mutex<Option<Body>>,
}

pub enum Body {
    /// In this build's own encoding, which is small and quick.
    Postcard(Vec<u8>),
    /// A record of the kept history, until someone needs it.
    Record(Vec<u8>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    pub id: String,
    pub files: Vec<RecordedFile>,
    pub transcripts: Vec<Transcript>,
    pub claims: Claims,
    pub tokens: u64,
    pub inherited_usage: Usage,
    pub has_title: bool,
    /// It came from a saved report, not from logs.
    pub is_report: bool,
    /// A release without recordings stored it.
    pub is_upgraded: bool,
    /// What other files gave it.
    pub label: Label,
}

/// A file that holds an agent's transcript.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Transcript {
    /// Among the outline's files.
    pub file: usize,
    pub is_unfinished: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub title: Option<String>,
    pub project: Option<String>,
}

impl Outline {
    pub fn of(recording: &Recording, is_report: bool) -> Self {
        let places: rustc_hash::FxHashMap<_, _> = recording.files.iter().map(|file| &file.path).zip(0..).collect();
        let mut transcripts = Vec::new();
        for agent in &recording.agents {
            let files = agent.sources.iter().filter_map(|source| places.get(&source.path));
            transcripts
                .extend(files.map(|&file| Transcript { file, is_unfinished: agent.status == Status::Unfinished }));
        }
        Outline {
            id: recording.id.clone(),
            files: recording.files.clone(),
            transcripts,
            claims: Claims::of(recording),
            tokens: recording.tokens(),
            inherited_usage: recording.inherited_usage,
            has_title: recording.title.is_some(),
            is_report,
            is_upgraded: recording.saved.is_some(),
            label: Label::default(),
        }
    }

    pub fn transcript_paths(&self) -> impl Iterator<Item = &str> {
        self.transcripts.iter().map(|transcript| self.files[transcript.file].path.as_str())
    }
}

pub fn pack(recording: &Recording) -> Vec<u8> {
    thread_local! {
        /// Growing a new list each time took longer than filling it.
        static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    }
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        postcard::to_io(recording, &mut *buffer).expect("a recording is plain data, written to memory");
        if buffer.len() > MAX_BUFFER_BYTES { take(buffer).into_boxed_slice().into_vec() } else { buffer.clone() }
    })
}

impl Packed {
    pub fn new(recording: &Recording, is_report: bool) -> Self {
        Packed::of(Outline::of(recording, is_report), Some(Body::Postcard(pack(recording))))
    }

    pub fn of(outline: Outline, body: Option<Body>) -> Self {
        Packed { outline, body: Mutex::new(body) }
    }

    fn body(&self) -> MutexGuard<'_, Option<Body>> {
        self.body.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_body(&self) -> bool {
        self.body().is_some()
    }

    pub fn set_record(&self, bytes: Vec<u8>) {
        self.body().get_or_insert(Body::Record(bytes));
    }

    /// `None` while a kept library has only its index.
    pub fn recording(&self) -> Option<Recording> {
        let mut body = self.body();
        match body.as_ref()? {
            Body::Postcard(bytes) => postcard::from_bytes(bytes).ok(),
            Body::Record(bytes) => {
                let recording = record::decode(bytes).ok()?.recording;
                *body = Some(Body::Postcard(pack(&recording)));
                Some(recording)
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.body().as_ref().map_or(0, |(Body::Postcard(bytes) | Body::Record(bytes))| bytes.len())
    }

    pub fn with_label(&self, label: Label) -> Option<Packed> {
        let mut recording = self.recording()?;
        recording.has_logged_title |= label.title.is_some();
        recording.title = label.title.clone().or(recording.title);
        recording.project = label.project.clone().or(recording.project);
        let mut packed = Packed::new(&recording, self.outline.is_report);
        packed.outline.label = label;
        Some(packed)
    }
}

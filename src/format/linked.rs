//! What a format is given to link, and what it makes of it.

use crate::model::{Diagnostic, Report};
use crate::recording::Recording;
use crate::scan::hash;
use serde::{Deserialize, Serialize};

/// The facts of one file.
pub struct FileFacts {
    pub path: String,
    pub facts: Vec<u8>,
}

#[derive(Default)]
pub struct Linked {
    pub recordings: Vec<Recording>,
    /// On files that belong to no session.
    pub notes: Vec<Diagnostic>,
    pub ties: Ties,
    pub labels: Vec<(LabelFor, String)>,
    /// What saved reports say besides their sessions.
    pub reports: Vec<Report>,
}

/// Files are linked in groups, as their names suggest. Where one group needs a name that another offers, the two become
/// one and are linked again. Groups that give the same session do so unasked.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ties {
    pub offers: Vec<u64>,
    /// As text, since a file that has one often has it in its name.
    pub needs: Vec<String>,
}

impl Ties {
    pub fn offer(&mut self, name: &str) {
        if !name.is_empty() {
            self.offers.push(Ties::key(name));
        }
    }

    pub fn need(&mut self, name: &str) {
        if !name.is_empty() {
            self.needs.push(name.to_owned());
        }
    }

    /// Ties all groups that have this name.
    pub fn share(&mut self, name: &str) {
        self.offer(name);
        self.need(name);
    }

    pub fn key(name: &str) -> u64 {
        hash(name.as_bytes(), 0)
    }
}

/// A word that one file has for many sessions, which would otherwise tie them all together.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LabelFor {
    /// The title of the session with this id.
    Title(String),
    /// The project of the sessions below this folder. It ends in `/`, unless it is the top.
    Project(String),
}

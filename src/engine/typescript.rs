//! Generates `js/wasm/boundary.ts`: the types that cross the boundary but are no part of the public model.

use super::Work;
use super::calls::Call;
use super::orders::{Order, Refreshed};
use super::questions::Question;
use crate::formats::Choice;
use crate::formats::typescript::PublicTypes;
use crate::live::state::StateLine;
use crate::live::statusline::StatusLine;
use crate::model::typescript::{check_file, declarations, module};
use crate::pipeline::groups::Job;
use crate::pipeline::keep::Change;
use crate::transcript::{Listing, TranscriptFile};

#[test]
fn typescript_boundary_is_current() {
    let public = declarations::<PublicTypes>();
    let mut own = declarations::<(
        (Call, Choice, StateLine, StatusLine),
        (Order, Job, Change, Refreshed, TranscriptFile),
        (Question, Work, Listing),
    )>();
    for (name, source) in &public {
        assert!(own.remove(name).is_none_or(|same| same == *source), "two types are called {name}");
    }
    let is_used = |name: &&str| {
        own.values().any(|source| source.split(|it: char| !it.is_alphanumeric()).any(|word| word == *name))
    };
    let imported: Vec<_> = public.keys().map(String::as_str).filter(is_used).collect();
    let import = format!(
        "
import type {{ {} }} from '../model.js'
",
        imported.join(", ")
    );
    check_file("js/wasm/boundary.ts", module(&import, own));
}

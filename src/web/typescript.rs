//! Generates `js/wasm/boundary.ts`: the types that cross the boundary but are no part of the public model.

use crate::format::Entry;
use crate::formats::Choice;
use crate::live::state::StateLine;
use crate::live::statusline::StatusLine;
use crate::model::typescript::{check_file, declarations};
use crate::pipeline::reader::Resume;
use crate::transcript::{Listing, TranscriptFile};

#[test]
fn typescript_boundary_is_current() {
    check_file(
        "js/wasm/boundary.ts",
        declarations::<(Choice, Entry, Listing, Resume, StateLine, StatusLine, TranscriptFile)>(),
    );
}

//! Generates the package's types and its list of programs, and fails when those have drifted.

use super::programs;
use crate::format::Program;
use crate::model::typescript::{check_file, declarations, module};
use crate::model::*;

/// With what they refer to, these are all of `js/model.ts`.
pub type PublicTypes = (
    Report,
    Overview,
    (Profile, WhatIf),
    SessionSummary,
    Settings,
    Row,
    RowBody,
    SearchHit,
    CurrentContext,
    (Program, Spending),
);
type Spending = (SpendGroups, SessionPart, RequestFilter, LimitWindow);

#[test]
fn typescript_types_are_current() {
    check_file("js/model.ts", module("", declarations::<PublicTypes>()));
}

#[test]
fn typescript_programs_are_current() {
    let list = serde_json::to_string_pretty(&programs().collect::<Vec<_>>()).unwrap();
    let source = format!(
        "// Generated from src/formats by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.\n\n\
         import type {{ Program }} from '../model.js'\n\n\
         /** The programs whose logs can be read. */\n\
         export const programs: readonly Program[] = {list}\n"
    );
    check_file("js/display/programs.ts", source);
}

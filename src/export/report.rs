//! A saved report: the documented fields, and then the recordings that it opens from.

use crate::model::{Report, Settings};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use std::cell::Cell;
use std::io::{self, BufWriter, Write};

/// `totals` is the report without its sessions. Those and their stored recordings come as JSON, which threads can make.
pub fn report(
    totals: &Report,
    settings: &Settings,
    sessions: impl Iterator<Item = Box<RawValue>>,
    recordings: impl Iterator<Item = Box<RawValue>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Report { schema_version, sessions: _, usage, cost, diagnostics, is_incomplete, lines, prices_date } = totals;
    let mut out = BufWriter::new(out);
    let mut json = serde_json::Serializer::new(&mut out);
    let mut report = json.serialize_map(None)?;
    report.serialize_entry("schemaVersion", schema_version)?;
    report.serialize_entry("sessions", &OneByOne::of(sessions))?;
    report.serialize_entry("usage", usage)?;
    report.serialize_entry("cost", cost)?;
    report.serialize_entry("diagnostics", diagnostics)?;
    report.serialize_entry("isIncomplete", is_incomplete)?;
    report.serialize_entry("lines", lines)?;
    report.serialize_entry("pricesDate", prices_date)?;
    // A shared page starts from these, so that it shows what its sender saw.
    if *settings != Settings::default() {
        report.serialize_entry("settings", settings)?;
    }
    report.serialize_entry("recordings", &OneByOne::of(recordings))?;
    report.end()?;
    out.into_inner()?.flush()
}

/// A list whose items are made as they are written, so that only one is ever held.
struct OneByOne<I>(Cell<Option<I>>);

impl<I> OneByOne<I> {
    fn of(items: I) -> Self {
        OneByOne(Cell::new(Some(items)))
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for OneByOne<I> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.take().into_iter().flatten())
    }
}

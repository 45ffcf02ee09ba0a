//! What a host can ask of a library. Every answer is written out as it is made, as JSON unless it is an export.

use super::selection::Selection;
use super::spending;
use crate::analysis::limits::ZoneOffset;
use crate::export::tables::Table;
use crate::export::{self, ExportFormat, ExportOptions};
use crate::model::{Price, RequestFilter, SpendKey, Timestamp};
use crate::pipeline::summary::summarise;
use crate::recording::Request;
use crate::{Library, analysis};
use serde::{Deserialize, Serialize, Serializer};
use std::io::{self, Write};

/// The day that a moment falls on in the user's time zone, such as `2026-03-01`. Only the host knows time zones.
pub type DayOf<'a> = &'a mut dyn FnMut(Timestamp) -> String;

/// What only the host knows.
pub struct TimeZones<'a> {
    pub day_of: DayOf<'a>,
    pub zone_offset: &'a mut ZoneOffset<'a>,
}

/// Where `ids` are left out, all sessions are meant.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    HasSessions {},
    /// Newest first.
    SessionIds {},
    Summaries {
        ids: Option<Vec<String>>,
    },
    /// `null` if there is no such session.
    Session {
        id: String,
    },
    /// A report without its sessions.
    Totals {
        ids: Option<Vec<String>>,
    },
    Overview {
        ids: Option<Vec<String>>,
    },
    Profile {
        ids: Option<Vec<String>>,
        agent_id: Option<String>,
    },
    /// Its answer is `{ "Ok": … }`, or `{ "Err": … }` with a sentence on a change that cannot be replayed.
    WhatIf {
        ids: Option<Vec<String>>,
        agent_id: Option<String>,
        changes: Vec<String>,
        lists_each: bool,
    },
    /// Does the slow part of `Profile` and `WhatIf` for these sessions.
    Prepare {
        ids: Vec<String>,
    },
    Spend {
        ids: Option<Vec<String>>,
        keys: Vec<SpendKey>,
    },
    Limits {},
    /// `null` if the model has none.
    BuiltInPrice {
        model: String,
    },
    /// The sessions that have a part in a filter, each with that part.
    Parts {},
    /// The question's figures, of only the requests that the filter lets through. Sessions and exports stay whole.
    Within {
        filter: RequestFilter,
        question: Box<Question>,
    },
    /// As CSV.
    Table {
        ids: Option<Vec<String>>,
        table: Table,
        owner: Option<String>,
    },
    Export {
        ids: Option<Vec<String>>,
        #[cfg_attr(test, ts(type = "string"))]
        format: ExportFormat,
        owner: Option<String>,
    },
    /// What a shared page has in place of each of these ids.
    SharedIds {
        ids: Vec<String>,
    },
}

pub fn answer(
    library: &Library,
    question: Question,
    has_text: bool,
    zones: TimeZones,
    out: &mut dyn Write,
) -> io::Result<()> {
    answer_within(&Selection::new(library, &RequestFilter::default()), question, has_text, zones, out)
}

fn answer_within(
    selection: &Selection,
    question: Question,
    has_text: bool,
    zones: TimeZones,
    out: &mut dyn Write,
) -> io::Result<()> {
    let library = selection.library;
    match question {
        Question::Within { filter, question } => {
            answer_within(&Selection::new(library, &filter), *question, has_text, zones, out)
        }
        Question::Parts {} => write_json(&selection.parts(None, has_text), out),
        Question::Spend { ids, keys } => {
            write_json(&spending::spend(selection, ids.as_deref(), &keys, has_text, zones.day_of), out)
        }
        Question::Table { ids, table, owner } => {
            spending::write_table(library, ids.as_deref(), table, owner.as_deref(), has_text, out)
        }
        Question::Limits {} => write_json(&spending::limits(library, has_text, zones.zone_offset), out),
        Question::BuiltInPrice { model } => write_json(&built_in_price(model), out),
        Question::HasSessions {} => write_json(&library.has_sessions(), out),
        Question::SessionIds {} => {
            let ids: Vec<_> = library.chosen(None).into_iter().map(|settled| &settled.summary().id).collect();
            write_json(&ids, out)
        }
        Question::Summaries { ids } if has_text => write_summaries(library, ids.as_deref(), out),
        Question::Summaries { ids } => {
            let hidden = library.each(ids.as_deref(), false).filter_map(|derived| {
                let with_text = library.chosen(Some(std::slice::from_ref(&derived.session.id))).pop()?;
                Some(summarise(&derived.session, with_text.summary()))
            });
            write_json(&hidden.collect::<Vec<_>>(), out)
        }
        Question::Session { id } => match library.each(Some(&[id]), has_text).next() {
            Some(derived) => out.write_all(export::json(&derived.session).get().as_bytes()),
            None => out.write_all(b"null"),
        },
        Question::Totals { ids } => {
            let totals = spending::totals(selection, ids.as_deref());
            write_json(&if has_text { totals } else { export::summary_without_text(&totals) }, out)
        }
        Question::Overview { ids } => {
            let mut sum = analysis::OverviewSum::default();
            selection.each(ids.as_deref(), has_text).for_each(|selected| sum.add(&selected.figures()));
            write_json(&sum.finish(zones.day_of), out)
        }
        Question::Profile { ids, agent_id } => {
            let work = selection.work(ids.as_deref(), has_text);
            let chosen = analysis::Selection::new(work.iter().map(AsRef::as_ref), agent_id.as_deref());
            write_json(&chosen.profile(library.prices()), out)
        }
        Question::WhatIf { ids, agent_id, changes, lists_each } => {
            let work = selection.work(ids.as_deref(), has_text);
            let chosen = analysis::Selection::new(work.iter().map(AsRef::as_ref), agent_id.as_deref());
            write_json(&chosen.what_if(&changes, lists_each, library.prices()), out)
        }
        Question::Prepare { ids } => write_json(&selection.work(Some(&ids), has_text).len(), out),
        Question::Export { ids, format, owner } => {
            library.write_export(format, ids.as_deref(), &ExportOptions { includes_text: has_text, owner }, out)
        }
        Question::SharedIds { ids } => write_json(&ids.iter().map(|id| export::names::id(id)).collect::<Vec<_>>(), out),
    }
}

/// Made side by side where there are threads.
fn write_summaries(library: &Library, ids: Option<&[String]>, out: &mut dyn Write) -> io::Result<()> {
    let summaries: Vec<_> = library.chosen(ids).into_iter().map(|settled| settled.summary()).collect();
    let mut json = serde_json::Serializer::new(out);
    Ok(library.rules.stream(&summaries, |summary, _| export::json(summary), |all| json.collect_seq(all))?)
}

/// The latest rates of an ordinary request.
fn built_in_price(model: String) -> Option<Price> {
    let rates = analysis::Prices::default().rates(&Request { model, ..Request::default() })?;
    Some(Price {
        input: rates.input,
        output: rates.output,
        cache_read: Some(rates.cache_read),
        cache_write_5m: Some(rates.cache_write_5m),
        cache_write_1h: Some(rates.cache_write_1h),
    })
}

fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&serde_json::to_vec(value)?)
}

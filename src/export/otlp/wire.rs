//! The messages of OTLP/JSON, and lines of them that are small enough to post.

use crate::model::Timestamp;
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// Half of the 1 MB that proxies commonly allow.
const LINE_BYTES: usize = 512 << 10;

pub const KIND_INTERNAL: u8 = 1;
pub const KIND_CLIENT: u8 = 3;
pub const STATUS_ERROR: u8 = 2;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span<'a> {
    pub trace_id: &'a str,
    pub span_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub parent_span_id: String,
    pub name: String,
    pub kind: u8,
    #[serde(serialize_with = "nanoseconds")]
    pub start_time_unix_nano: Timestamp,
    #[serde(serialize_with = "nanoseconds")]
    pub end_time_unix_nano: Timestamp,
    pub attributes: Attributes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped_events_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(serialize_with = "nanoseconds")]
    pub time_unix_nano: Timestamp,
    pub name: String,
    pub attributes: Attributes,
}

#[derive(Serialize)]
pub struct Status<'a> {
    pub code: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'a str>,
}

#[derive(Default, Serialize)]
pub struct Attributes(Vec<Attribute>);

#[derive(Serialize)]
struct Attribute {
    key: &'static str,
    value: Value,
}

#[derive(Serialize)]
pub enum Value {
    #[serde(rename = "stringValue")]
    Text(String),
    /// In decimal, as every 64-bit integer is.
    #[serde(rename = "intValue")]
    Count(String),
    #[serde(rename = "doubleValue")]
    Number(f64),
    #[serde(rename = "boolValue")]
    Flag(bool),
    #[serde(rename = "arrayValue")]
    List { values: Vec<Value> },
}

impl Attributes {
    /// What is unknown is left out.
    pub fn with(mut self, key: &'static str, value: impl ToValue) -> Self {
        self.0.extend(value.to_value().map(|value| Attribute { key, value }));
        self
    }
}

pub trait ToValue {
    fn to_value(&self) -> Option<Value>;
}

macro_rules! to_value {
    ($($type:ty: $value:ident => $result:expr;)*) => {
        $(impl ToValue for $type {
            fn to_value(&self) -> Option<Value> {
                let $value = self;
                $result
            }
        })*
    };
}

to_value! {
    str: text => Some(Value::Text(text.to_owned()));
    String: text => text.as_str().to_value();
    u64: count => Some(Value::Count(count.to_string()));
    f64: number => Some(Value::Number(*number));
    bool: flag => Some(Value::Flag(*flag));
    Vec<&str>: texts => Some(Value::List { values: texts.iter().filter_map(ToValue::to_value).collect() });
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Option<Value> {
        (**self).to_value()
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Option<Value> {
        self.as_ref()?.to_value()
    }
}

fn nanoseconds<S: Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&(i128::from(time.millis()) * 1_000_000))
}

/// Writes the spans of one resource. Each line is a whole request for `/v1/traces`.
pub struct Lines<'o> {
    out: &'o mut dyn Write,
    /// A line up to its first span.
    opening: String,
    /// Of the line that is open. 0 if none is.
    length: usize,
}

impl<'o> Lines<'o> {
    pub fn new(resource: &Attributes, out: &'o mut dyn Write) -> io::Result<Self> {
        let resource = serde_json::to_string(resource)?;
        let opening = format!(
            r#"{{"resourceSpans":[{{"resource":{{"attributes":{resource}}},"scopeSpans":[{{"scope":{{"name":"sidetrace"}},"spans":["#
        );
        Ok(Lines { out, opening, length: 0 })
    }

    pub fn write(&mut self, span: &Span) -> io::Result<()> {
        let span = serde_json::to_vec(span)?;
        if self.length + span.len() > LINE_BYTES {
            self.end_line()?;
        }
        let before = if self.length == 0 { self.opening.as_bytes() } else { b"," };
        self.length += before.len() + span.len();
        self.out.write_all(before)?;
        self.out.write_all(&span)
    }

    pub fn end_line(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.length) > 0 { self.out.write_all(b"]}]}]}\n") } else { Ok(()) }
    }
}

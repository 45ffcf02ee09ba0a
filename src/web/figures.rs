//! Questions in, answers out.

use super::engine::Engine;
use crate::model::Timestamp;
use crate::{engine, export};
use js_sys::{Function, Uint8Array};
use std::io::{self, BufWriter, Write};
use wasm_bindgen::prelude::*;

const PIECE_BYTES: usize = 256 << 10;

#[wasm_bindgen]
impl Engine {
    /// `question` is JSON. `day_of` and `zone_offset` are those of `TimeZones`, and take milliseconds since 1970.
    pub fn ask(
        &self,
        question: &str,
        has_text: bool,
        day_of: &Function,
        zone_offset: &Function,
        write: &Function,
    ) -> Result<(), JsValue> {
        let question = serde_json::from_str(question).map_err(JsError::from)?;
        let mut day_of = |time: Timestamp| {
            let day = day_of.call1(&JsValue::NULL, &(time.millis() as f64).into());
            day.ok().and_then(|day| day.as_string()).unwrap_or_default()
        };
        let mut zone_offset = |zone: &str, time: Timestamp| {
            let minutes = zone_offset.call2(&JsValue::NULL, &zone.into(), &(time.millis() as f64).into());
            Some(minutes.ok()?.as_f64()? as i64)
        };
        let zones = engine::TimeZones { day_of: &mut day_of, zone_offset: &mut zone_offset };
        in_pieces(write, |out| engine::answer(&self.library, question, has_text, zones, out))
    }
}

#[wasm_bindgen(js_name = nameWithoutText)]
pub fn name_without_text(name: &str) -> String {
    export::name_without_text(name)
}

/// Hands what is written to a JavaScript function, so that no buffer has to hold it all. Throws what that throws.
fn in_pieces(write: &Function, produce: impl FnOnce(&mut BufWriter<Pieces>) -> io::Result<()>) -> Result<(), JsValue> {
    let mut out = BufWriter::with_capacity(PIECE_BYTES, Pieces { write, thrown: None });
    let result = produce(&mut out).and_then(|()| out.flush());
    let (pieces, _) = out.into_parts();
    result.map_err(|error| pieces.thrown.unwrap_or_else(|| JsError::from(error).into()))
}

struct Pieces<'a> {
    write: &'a Function,
    thrown: Option<JsValue>,
}

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.thrown = self.write.call1(&JsValue::NULL, &Uint8Array::from(bytes)).err();
        if self.thrown.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

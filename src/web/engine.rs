//! The engine, as JavaScript holds it.

use super::memory::make_room;
use super::thrown;
use crate::engine::{self, TimeZones};
use crate::model::Timestamp;
use js_sys::{Date, Function, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Engine(engine::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Engine {
        Engine::default()
    }

    pub fn order(&mut self, order: &str, bytes: &[u8]) -> Result<String, JsError> {
        make_room();
        self.0.order(order, bytes).map_err(thrown)
    }

    #[wasm_bindgen(js_name = takeBytes)]
    pub fn take_bytes(&mut self) -> Vec<u8> {
        self.0.take_bytes()
    }

    pub fn refresh(&mut self, milliseconds: f64) -> String {
        let deadline = Date::now() + milliseconds;
        self.0.refresh(&mut || {
            make_room();
            Date::now() < deadline
        })
    }

    /// `day_of` and `zone_offset` take milliseconds since 1970. None of the functions may throw.
    pub fn ask(
        &self,
        question: &str,
        has_text: bool,
        day_of: &Function,
        zone_offset: &Function,
        write: &Function,
    ) -> Result<(), JsError> {
        let mut day_of = |time: Timestamp| {
            let day = day_of.call1(&JsValue::NULL, &(time.millis() as f64).into());
            day.ok().and_then(|day| day.as_string()).unwrap_or_default()
        };
        let mut zone_offset = |zone: &str, time: Timestamp| {
            let minutes = zone_offset.call2(&JsValue::NULL, &zone.into(), &(time.millis() as f64).into());
            Some(minutes.ok()?.as_f64()? as i64)
        };
        let mut write = |piece: &[u8]| {
            make_room();
            write.call1(&JsValue::NULL, &Uint8Array::from(piece)).is_ok_and(|goes_on| goes_on.is_truthy())
        };
        let zones = TimeZones { day_of: &mut day_of, zone_offset: &mut zone_offset };
        self.0.ask(question, has_text, zones, &mut write).map_err(thrown)
    }
}

//! The engine, as JavaScript holds it.

use crate::thrown;
use napi::bindgen_prelude::{FnArgs, Function, Uint8Array, Uint8ArraySlice};
use napi::{Env, Result};
use napi_derive::napi;
use sidetrace::engine::{self, TimeZones};
use sidetrace::model::Timestamp;
use std::time::Instant;

#[napi]
#[derive(Default)]
pub struct Engine(engine::Engine);

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new() -> Self {
        Engine::default()
    }

    #[napi]
    pub fn order(&mut self, order: String, bytes: &[u8]) -> Result<String> {
        thrown(|| self.0.order(&order, bytes))
    }

    #[napi]
    pub fn take_bytes(&mut self) -> Uint8Array {
        self.0.take_bytes().into()
    }

    #[napi]
    pub fn refresh(&mut self, milliseconds: f64) -> Result<String> {
        let began = Instant::now();
        thrown(|| Ok(self.0.refresh(&mut || began.elapsed().as_secs_f64() * 1e3 < milliseconds)))
    }

    /// `day_of` and `zone_offset` take milliseconds since 1970. None of the functions may throw.
    #[napi]
    pub fn ask(
        &self,
        env: Env,
        question: String,
        has_text: bool,
        day_of: Function<f64, String>,
        zone_offset: Function<FnArgs<(String, f64)>, Option<f64>>,
        write: Function<Uint8ArraySlice, bool>,
    ) -> Result<()> {
        let mut day_of = |time: Timestamp| day_of.call(time.millis() as f64).unwrap_or_default();
        let mut zone_offset = |zone: &str, time: Timestamp| {
            Some(zone_offset.call((zone.to_owned(), time.millis() as f64).into()).ok()?? as i64)
        };
        // A scope of its own lets each piece go before the answer ends.
        let mut write =
            |piece: &[u8]| env.run_in_scope(|| write.call(Uint8ArraySlice::copy_from(&env, piece)?)).unwrap_or(false);
        let zones = TimeZones { day_of: &mut day_of, zone_offset: &mut zone_offset };
        thrown(|| self.0.ask(&question, has_text, zones, &mut write))
    }

    /// Frees the library now. JavaScript's collector does not know how large it is.
    #[napi]
    pub fn free(&mut self) {
        let engine = std::mem::take(&mut self.0);
        // Nobody need wait for that, least of all a command that is about to end.
        std::thread::spawn(move || drop(engine));
    }
}

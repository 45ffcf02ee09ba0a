//! The engine, as JavaScript holds it.

use crate::folders::{self, Root};
use crate::later::{Later, later};
use crate::threads::Run;
use crate::thrown;
use crate::walk::Listing;
use napi::bindgen_prelude::{AsyncTask, FnArgs, Function, Uint8Array, Uint8ArraySlice};
use napi::{Env, Result};
use napi_derive::napi;
use sidetrace::engine::{self, Opener, TimeZones};
use sidetrace::model::Timestamp;
use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

#[napi]
#[derive(Default)]
pub struct Engine {
    core: engine::Engine,
    /// The folders that it was handed.
    roots: Vec<Root>,
}

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new() -> Self {
        Engine::default()
    }

    #[napi]
    pub fn order(&mut self, order: String, bytes: &[u8]) -> Result<String> {
        thrown(|| self.core.order(&order, bytes))
    }

    #[napi]
    pub fn take_bytes(&mut self) -> Uint8Array {
        self.core.take_bytes().into()
    }

    #[napi]
    pub fn refresh(&mut self, milliseconds: f64) -> Result<String> {
        let began = Instant::now();
        thrown(|| Ok(self.core.refresh(&mut || began.elapsed().as_secs_f64() * 1e3 < milliseconds)))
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
        thrown(|| self.core.ask(&question, has_text, zones, &mut write))
    }

    /// Opens every log of a listing, or only offers each that has a glimpse.
    #[napi]
    pub fn open_listing(&mut self, listing: &mut Listing) -> Result<()> {
        thrown(|| {
            let root = listing.root.clone();
            self.roots.push(root.clone());
            let opener: Opener = Box::new(move |path| Some(Box::new(File::open(root.place_of(path)?).ok()?)));
            self.core.open(std::mem::take(&mut listing.logs), opener);
            Ok(())
        })
    }

    /// Links what is due in those folders. The engine goes to another thread for that, so this one is empty from now on,
    /// and the promise gives the one to use.
    #[napi]
    pub fn read_folders(&mut self, run: &Run, is_last: bool) -> AsyncTask<Later<Engine>> {
        let (mut engine, state) = (std::mem::take(self), Arc::clone(&run.0));
        later(move || {
            folders::read_all(&mut engine.core, &engine.roots, is_last, &state);
            Ok(engine)
        })
    }

    /// Frees the library now. JavaScript's collector does not know how large it is.
    #[napi]
    pub fn free(&mut self) {
        let engine = std::mem::take(&mut self.core);
        // Nobody need wait for that, least of all a command that is about to end.
        std::thread::spawn(move || drop(engine));
    }
}

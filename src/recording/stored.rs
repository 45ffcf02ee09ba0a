//! A recording as a kept history, a saved report and a shared page hold it: `{"version":2,"recording":{…}}`.
//!
//! Every later release reads this. A field may be added, with a default that means "unknown". Any other change needs a
//! new version, and a step in `upgrade` that reads the one before.

use super::Recording;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Version 1 stored finished sessions.
pub const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Stored<R> {
    version: u32,
    recording: R,
}

impl<'a> Stored<&'a Recording> {
    pub fn of(recording: &'a Recording) -> Self {
        Stored { version: VERSION, recording }
    }
}

/// Whatever it gives is safe to analyse.
pub fn read(json: &[u8]) -> Result<Recording, String> {
    let Stored { version, recording } =
        serde_json::from_slice::<Stored<&RawValue>>(json).map_err(|error| error.to_string())?;
    if version != VERSION {
        return Err(format!("its recording has version {version}, and this sidetrace reads version {VERSION}"));
    }
    let mut recording: Recording = serde_json::from_str(recording.get()).map_err(|error| error.to_string())?;
    recording.check();
    Ok(recording)
}

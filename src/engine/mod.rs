//! The library as a host program drives it. It knows nothing of its host: the bindings only pass JSON and bytes.
#![doc(hidden)]

mod questions;
mod selection;
mod spending;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod typescript;
mod work;

pub use questions::{DayOf, Question, TimeZones, answer};

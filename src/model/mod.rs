//! What every format is turned into. The TypeScript types are generated from these.

/// Declares model types: camel-case JSON, a TypeScript twin, and room to grow without breaking a caller.
///
/// Structs read missing fields as their defaults, which lets a report saved today open in a later release. Enums take
/// a value that they do not know, which lets a report saved by a later release open today.
macro_rules! model {
    () => {};
    ($(#[$meta:meta])* pub struct $name:ident { $($body:tt)* } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase", default)]
        #[non_exhaustive]
        pub struct $name { $($body)* }
        model! { $($rest)* }
    };
    ($(#[$meta:meta])* pub enum $name:ident { $($body:tt)* } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name {
            $($body)*
            /// A value that only a later release knows.
            #[serde(other)]
            #[cfg_attr(test, ts(skip))]
            Unrecognised,
        }
        model! { $($rest)* }
    };
}

mod activity;
mod agent;
mod context;
mod overview;
mod profile;
mod report;
mod requests;
mod settings;
mod spend;
mod summary;
mod timestamp;
mod transcript;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub(crate) mod typescript;
mod usage;
mod what_if;

pub use activity::*;
pub use agent::*;
pub use context::*;
pub use overview::*;
pub use profile::*;
pub use report::*;
pub use requests::*;
pub use settings::*;
pub use spend::*;
pub use summary::*;
pub use timestamp::*;
pub use transcript::*;
pub use usage::*;
pub use what_if::*;

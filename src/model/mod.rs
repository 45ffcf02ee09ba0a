//! What every format is turned into. The TypeScript types are generated from these.

/// Declares model types: camel-case JSON, a TypeScript twin, and room to grow without breaking a caller.
///
/// Structs read missing fields as their defaults, which lets a report saved today open in a later release. Enums keep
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
        #[serde(remote = "Self", rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name {
            $($body)*
            #[doc(hidden)]
            #[serde(skip)]
            #[cfg_attr(test, ts(skip))]
            Unlisted($crate::model::Unlisted),
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                match self {
                    Self::Unlisted(value) => out.serialize_str(value.as_str()),
                    _ => Self::serialize(self, out),
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                if !input.is_human_readable() {
                    return Self::deserialize(input);
                }
                let name = <String as serde::Deserialize>::deserialize(input)?;
                Self::deserialize(serde::de::value::StrDeserializer::new(&name))
                    .or_else(|error| $crate::model::Unlisted::new(&name).map(Self::Unlisted).ok_or(error))
            }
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
mod unlisted;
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
#[doc(hidden)]
pub use unlisted::Unlisted;
pub use usage::*;
pub use what_if::*;

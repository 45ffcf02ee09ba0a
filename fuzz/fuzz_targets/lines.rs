//! The line reader against serde_json. With cargo-fuzz installed, from the project's root:
//!
//! ```sh
//! mkdir -p fuzz/corpus/lines
//! cargo fuzz run -s none lines fuzz/corpus/lines fuzz/seeds -- -dict=fuzz/lines.dict -max_len=4096 -max_total_time=600
//! ```
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sidetrace::equivalence::check(bytes));

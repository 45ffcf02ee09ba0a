//! Writes Rust types as TypeScript, for the tests that generate the package's types.

use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

const HEADER: &str = "// Generated from src/ by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.\n";

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return T::visit_generics(self);
        }
        let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// ts-rs spreads each one-line comment over three.
fn tidy(source: &str) -> String {
    let (mut tidy, mut rest) = (String::new(), source);
    while let Some((before, after)) = rest.split_once("/**") {
        let (comment, after) = after.split_once("*/").unwrap();
        let words: Vec<_> = comment.split_whitespace().filter(|word| *word != "*").collect();
        let indent = if before.ends_with("\n\n") { "" } else { "  " };
        tidy += &format!(
            "{}\n{indent}/** {} */\n{indent}",
            before.strip_suffix('\n').unwrap_or(before).trim_end_matches(' '),
            words.join(" ")
        );
        rest = after.trim_start();
    }
    (tidy + rest).replace(", };", ",\n};")
}

/// The TypeScript for a tuple of types and for all that they refer to, by name.
pub fn declarations<T: TS + 'static>() -> BTreeMap<String, String> {
    let mut declarations = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    declarations.visit::<T>();
    declarations.by_name
}

pub fn module(imports: &str, declarations: BTreeMap<String, String>) -> String {
    tidy(&declarations.into_values().fold(format!("{HEADER}{imports}"), |all, one| all + &one))
}

/// Fails if a generated file is not as expected, or rewrites it when asked to.
pub fn check_file(name: &str, expected: String) {
    let path = format!("{}/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(found == expected, "{name} has drifted from src/: run `UPDATE_SNAPSHOTS=1 cargo test typescript`");
}

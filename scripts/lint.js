/** `npm run lint`: formatting, lints, docs and types. */

import { buildWasm } from './build-wasm.js'
import { run, runPackage } from './run.js'
import { ensurePackages, ensureRust, WASM_TARGET } from './tools.js'

ensurePackages()
ensureRust()
// The TypeScript imports the generated bindings.
buildWasm()

const denyWarnings = ['--', '-D', 'warnings']
run('cargo', ['fmt', '--all', '--check'])
run('cargo', ['fmt', '--check', '--manifest-path', 'fuzz/Cargo.toml'])
run('cargo', ['clippy', '--locked', '--workspace', '--all-targets', '--all-features', ...denyWarnings])
run('cargo', ['clippy', '--locked', '--lib', '--tests', '--target', WASM_TARGET, ...denyWarnings])
run('cargo', ['doc', '--locked', '--no-deps'], { env: { ...process.env, RUSTDOCFLAGS: '-D warnings' } })
runPackage('@biomejs/biome/bin/biome', ['ci', '--error-on-warnings'])
runPackage('typescript/bin/tsc', [])

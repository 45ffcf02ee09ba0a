/** Builds the crate into build/wasm: the module, its bindings and their types. */

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { crateNotices } from './build-notices.js'
import { isQuick, remapPaths, sourceHash, targetFolder } from './cargo.js'
import { root, run, runPackage, say } from './run.js'
import { ensureRust, WASM_TARGET } from './tools.js'

const OUT = join(root, 'build/wasm')
export const WASM_FILE = join(OUT, 'sidetrace_bg.wasm')
export const CRATE_NOTICES = join(OUT, 'notices.txt')

const PROFILE = isQuick ? 'quick' : 'release'

export function buildWasm() {
  const [stamp, hash] = [join(OUT, 'stamp'), sourceHash()]
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return
  ensureRust()
  say('building the wasm')
  rmSync(OUT, { recursive: true, force: true })
  buildModule(hash)
  if (!isQuick) shrink()
  writeBindings()
  writeFileSync(CRATE_NOTICES, crateNotices())
  writeFileSync(stamp, hash)
}

function buildModule(build) {
  const flags = [
    '--profile',
    PROFILE,
    '--target',
    WASM_TARGET,
    '--config',
    `target.${WASM_TARGET}.rustflags=${remapPaths()}`,
  ]
  // Named here and not in Cargo.toml: Cargo silently skips link-time optimisation for a crate that is an rlib too.
  const library = ['--lib', '--crate-type', 'cdylib']
  run('cargo', ['rustc', '--quiet', '--locked', ...library, ...flags], {
    env: { ...process.env, SIDETRACE_BUILD: build },
  })
  const built = join(targetFolder(), WASM_TARGET, PROFILE, 'sidetrace.wasm')

  mkdirSync(OUT, { recursive: true })
  run('wasm-bindgen', [built, '--target', 'web', '--omit-default-module-path', '--out-dir', OUT])
}

/** The wasm is most of the page. In the order of their names, the copies of a generic function pack as one. */
function shrink() {
  const names = process.env.SIDETRACE_PROFILE ? ['--debuginfo'] : []
  // Its own inlining would make the large functions that .cargo/config.toml avoids.
  const passes = ['-Oz', '--one-caller-inline-max-function-size=20', '--reorder-functions-by-name', '--strip-producers']
  // The first kilobyte is the far end of Rust's stack, so an address never wraps around to it.
  const facts = ['--low-memory-unused']
  runPackage('binaryen/bin/wasm-opt', [WASM_FILE, ...passes, ...facts, ...names, '--output', WASM_FILE])
}

/** The generated module keeps its instance in a variable, so it is wrapped in a function to allow several. */
function writeBindings() {
  const names = ['initSync']
  const body = readFileSync(join(OUT, 'sidetrace.js'), 'utf8')
    .replace(/^export \{.*\};?$/m, '')
    .replace(/^export (class|function) (\w+)/gm, (_, kind, name) => `${kind} ${names[names.push(name) - 1]}`)
  writeFileSync(join(OUT, 'bindings.js'), `export function createBindings() {\n${body}\nreturn { ${names} }\n}\n`)
  writeFileSync(join(OUT, 'bindings.d.ts'), "export function createBindings(): typeof import('./sidetrace.js')\n")
}

/** Builds the crate into build/wasm: the module, its bindings and their types. */

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { crateNotices } from './build-notices.js'
import { output, root, run, runPackage, say } from './run.js'
import { ensureRust, WASM_TARGET } from './tools.js'

const OUT = join(root, 'build/wasm')
export const WASM_FILE = join(OUT, 'sidetrace_bg.wasm')
export const WASM_GZIP_FILE = `${WASM_FILE}.gz`
export const CRATE_NOTICES = join(OUT, 'notices.txt')

/** A quick build is incremental and unoptimised: it is for trying a change, not for shipping or measuring. */
const isQuick = Boolean(process.env.SIDETRACE_QUICK)
const PROFILE = isQuick ? 'quick' : 'release'

function sourceHash() {
  const sources = readdirSync(join(root, 'src'), { recursive: true }).map((name) => join('src', name))
  const hash = createHash('sha256').update(`${PROFILE} ${process.env.SIDETRACE_PROFILE}`)
  for (const name of ['Cargo.toml', 'Cargo.lock', '.cargo/config.toml', 'scripts/build-wasm.js', ...sources.sort()]) {
    if (statSync(join(root, name)).isFile()) hash.update(name).update(readFileSync(join(root, name)))
  }
  return hash.digest('hex').slice(0, 16)
}

export function buildWasm() {
  const [stamp, hash] = [join(OUT, 'stamp'), sourceHash()]
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return
  ensureRust()
  say('building the wasm')
  rmSync(OUT, { recursive: true, force: true })
  buildModule(hash)
  if (!isQuick) shrink()
  writeFileSync(WASM_GZIP_FILE, gzipSync(readFileSync(WASM_FILE), { level: isQuick ? 1 : 9 }))
  writeBindings()
  writeFileSync(CRATE_NOTICES, crateNotices())
  writeFileSync(stamp, hash)
}

/** Digests carry the name of their `build`, so that another refuses them. */
function buildModule(build) {
  // A panic's message holds a source path, and a shared page must not give away the builder's home folder.
  const remap = JSON.stringify([`--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), '.cargo')}=cargo`])
  const flags = ['--profile', PROFILE, '--target', WASM_TARGET, '--config', `target.${WASM_TARGET}.rustflags=${remap}`]
  // Named here and not in Cargo.toml: Cargo silently skips link-time optimisation for a crate that is an rlib too.
  const library = ['--lib', '--crate-type', 'cdylib']
  run('cargo', ['rustc', '--quiet', '--locked', ...library, ...flags], {
    env: { ...process.env, SIDETRACE_BUILD: build },
  })
  const target = JSON.parse(output('cargo', ['metadata', '--format-version=1', '--no-deps'])).target_directory
  const built = join(target, WASM_TARGET, PROFILE, 'sidetrace.wasm')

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

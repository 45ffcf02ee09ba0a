/** Finds each tool that the build and the tests need, and installs it where that can be done for the user. */

import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { attempt, fail, findOnPath, output, root, run, say } from './run.js'

export const WASM_TARGET = 'wasm32-unknown-unknown'

/** conda-forge needs the compiler and the target's library at one version, and has no wasm library for some. */
const CONDA_RUST = '1.96.0'

/** Behind some proxies rustup hangs without an error. */
const RUSTUP_MS = 120_000

/** Outside the checkout, so that a second clone or an install from git reuses it. */
export const cache =
  process.env.SIDETRACE_CACHE_DIR ??
  join(process.env.XDG_CACHE_HOME ?? process.env.LOCALAPPDATA ?? join(homedir(), '.cache'), 'sidetrace')

function putOnPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`
}

export function ensurePackages() {
  if (Number.parseInt(process.versions.node, 10) < 20) fail(`Node 20 or later is needed; this is ${process.version}.`)
  const read = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'))
  const isInstalled = ([name, version]) => {
    const manifest = `node_modules/${name}/package.json`
    return existsSync(join(root, manifest)) && read(manifest).version === version
  }
  if (Object.entries(read('package.json').devDependencies).every(isInstalled)) return
  say('installing the npm packages')
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'])
}

function installWithConda(folder, packages) {
  const conda = findOnPath(['micromamba', 'mamba', 'conda'])
  if (!conda) return
  say(`rustup could not add it; installing ${packages.join(' and ')} from conda-forge into ${folder}`)
  attempt(conda, ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', ...packages])
}

function hasWasmTarget() {
  const folder = output('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET])
  return folder !== undefined && existsSync(folder)
}

function ensureWasmTarget() {
  if (!output('cargo', ['--version'])) fail('Rust is needed. Install it from https://rustup.rs, then run this again.')
  if (hasWasmTarget()) return
  const condaRust = join(cache, `rust-${CONDA_RUST}`)
  if (!existsSync(join(condaRust, 'lib/rustlib', WASM_TARGET))) {
    say(`adding Rust's ${WASM_TARGET} target`)
    if (attempt('rustup', ['target', 'add', WASM_TARGET], { timeout: RUSTUP_MS }) && hasWasmTarget()) return
    installWithConda(condaRust, [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`])
  }
  putOnPath(join(condaRust, 'bin'))
  if (!hasWasmTarget()) fail(`Rust's wasm target is needed. Install it with: rustup target add ${WASM_TARGET}`)
}

/** The command must be of exactly the crate's version. */
function ensureWasmBindgen() {
  const version = /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(readFileSync(join(root, 'Cargo.lock'), 'utf8'))[1]
  const folder = join(cache, `wasm-bindgen-${version}`)
  putOnPath(join(folder, 'bin'))
  if (output('wasm-bindgen', ['--version']) === `wasm-bindgen ${version}`) return
  say(`building wasm-bindgen ${version} into ${folder}; this takes a few minutes, once`)
  run('cargo', ['install', 'wasm-bindgen-cli', '--version', version, '--debug', '--quiet', '--root', folder], {
    cwd: homedir(),
  })
}

/** It must be of the compiler's own LLVM. Undefined if neither rustup nor conda-forge can supply it. */
export function findProfdata() {
  const name = process.platform === 'win32' ? 'llvm-profdata.exe' : 'llvm-profdata'
  const version = /LLVM version: (\d+)/.exec(output('rustc', ['-vV']))[1]
  const folder = join(cache, `llvm-tools-${version}`)
  const find = () =>
    [join(output('rustc', ['--print', 'target-libdir']), '../bin', name), join(folder, 'bin', name)].find(existsSync)
  if (find()) return find()
  say("adding LLVM's tools")
  if (!attempt('rustup', ['component', 'add', 'llvm-tools'], { timeout: RUSTUP_MS })) {
    installWithConda(folder, [`llvm-tools=${version}`])
  }
  return find()
}

export function ensureRust() {
  ensureWasmTarget()
  ensureWasmBindgen()
}

/** The files that the build puts beside the Node bundles. */

import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type { Bindings, Compiled, PlainFolder, Run } from '../wasm/bindings.js'

/** What native/src adds to the bindings that the wasm has too. */
export interface Addon extends Bindings {
  Run: new () => Run
  walk(folder: PlainFolder): string | null
  stampsIn(folder: string, ending: string): Promise<string>
}

let loaded: Addon | null | undefined
let module: WebAssembly.Module | undefined

/** Null where the package has none that this system can load, and under `SIDETRACE_ENGINE=wasm`. */
export function addon(): Addon | null {
  if (loaded === undefined) loaded = process.env.SIDETRACE_ENGINE === 'wasm' ? null : loadAddon()
  return loaded
}

function loadAddon(): Addon | null {
  const library = { exports: {} as Addon }
  try {
    process.dlopen(
      library,
      fileURLToPath(new URL(`sidetrace-${process.platform}-${process.arch}.node`, import.meta.url)),
    )
    return library.exports
  } catch (error) {
    if (process.env.SIDETRACE_ENGINE === 'native') throw error
    return null
  }
}

export function compiled(): Compiled {
  return addon() ?? wasmModule()
}

function wasmModule(): WebAssembly.Module {
  module ??= new WebAssembly.Module(readFileSync(new URL('sidetrace.wasm', import.meta.url)))
  return module
}

export function viewerPage(): string {
  return readFileSync(new URL('../index.html', import.meta.url), 'utf8')
}

/** The files that the build puts beside the Node bundles. */

import { readFileSync } from 'node:fs'

let compiled: WebAssembly.Module | undefined

export function wasmModule(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(new URL('sidetrace.wasm', import.meta.url)))
  return compiled
}

export function viewerPage(): string {
  return readFileSync(new URL('../index.html', import.meta.url), 'utf8')
}

/** The files that the build puts beside the Node bundles. */

import { readFileSync } from 'node:fs'

let compiled: WebAssembly.Module | undefined

export function compileFile(name: string): WebAssembly.Module {
  return new WebAssembly.Module(readFileSync(new URL(name, import.meta.url)))
}

export function wasmModule(): WebAssembly.Module {
  compiled ??= compileFile('sidetrace.wasm')
  return compiled
}

export function viewerPage(): string {
  return readFileSync(new URL('../index.html', import.meta.url), 'utf8')
}

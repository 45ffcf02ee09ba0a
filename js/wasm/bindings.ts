/** The generated bindings. Each instance has its own memory, which goes when the last reference to it does. */

import { createBindings } from '../../build/wasm/bindings.js'
import type * as Bindings from '../../build/wasm/sidetrace.js'

export type Wasm = Omit<typeof Bindings, 'default' | 'initSync'> & { memory: WebAssembly.Memory }
export type { Engine, Task } from '../../build/wasm/sidetrace.js'

export function instantiate(module: WebAssembly.Module): Wasm {
  const bindings = createBindings()
  return { ...bindings, memory: bindings.initSync({ module }).memory }
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

export const decode = (bytes: Uint8Array): string => decoder.decode(bytes)
export const parseJson = <T>(bytes: Uint8Array): T => JSON.parse(decode(bytes))
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

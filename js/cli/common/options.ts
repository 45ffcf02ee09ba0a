/** Flags that several commands share. */

import { readFileSync } from 'node:fs'
import { type ParseArgsConfig, parseArgs } from 'node:util'
import { readWindow } from '../../display/typed-numbers.js'
import type { Settings } from '../../model.js'
import { plainError } from '../../node/files.js'
import { compiled } from '../../node/module.js'
import { instantiate } from '../../wasm/bindings.js'
import { expandHome } from './paths.js'

export class UsageError extends Error {
  override readonly name = 'UsageError'
}

export const SETTINGS_FLAGS = { window: { type: 'string' }, settings: { type: 'string' } } as const

export function parseFlags<T extends ParseArgsConfig>(config: T): ReturnType<typeof parseArgs<T>> {
  try {
    return parseArgs(config)
  } catch (error) {
    // Node's first sentence names the flag; the rest is mostly about positional arguments.
    const { message } = error as Error
    const flag = /'(--[\w-]+)' argument is ambiguous/.exec(message)?.[1]
    throw new UsageError(
      flag
        ? `${flag} needs a value. Write one that starts with a dash as ${flag}=-value.`
        : `${message.split(/\.\s/)[0]}.`,
    )
  }
}

export function readSettings(flags: { window?: string; settings?: string }): Settings {
  let settings: Settings = {}
  try {
    if (flags.settings !== undefined) {
      settings = JSON.parse(instantiate(compiled()).documentText(readFileSync(expandHome(flags.settings))))
    }
  } catch (error) {
    throw new Error(`${flags.settings}: ${plainError(error).message}`)
  }
  if (flags.window === undefined) return settings
  return { ...settings, windowTokens: readFlag('window', flags.window, readWindow) }
}

/** Reads a flag's value with one of the readers that the page's fields use too. */
export function readFlag<T>(name: string, typed: string, read: (typed: string) => T): T {
  try {
    return read(typed)
  } catch (error) {
    throw new UsageError(`--${name} "${typed}" ${(error as Error).message}.`)
  }
}

/** Flags that several commands share. */

import { readFileSync } from 'node:fs'
import { type ParseArgsConfig, parseArgs } from 'node:util'
import type { Settings } from '../../model.js'
import { plainError } from '../../node/files.js'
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
    if (flags.settings !== undefined)
      settings = JSON.parse(new TextDecoder().decode(readFileSync(expandHome(flags.settings))))
  } catch (error) {
    throw new Error(`${flags.settings}: ${plainError(error).message}`)
  }
  if (flags.window === undefined) return settings
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?)([km])?$/.exec(flags.window.toLowerCase().replaceAll('_', '')) ?? []
  const windowTokens = Math.round(Number(digits) * ({ k: 1e3, m: 1e6 }[unit] ?? 1))
  if (!(windowTokens > 0))
    throw new UsageError(`--window takes a number of tokens such as 200k, not "${flags.window}".`)
  return { ...settings, windowTokens }
}

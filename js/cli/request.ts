/** All that `sidetrace PATH...` was asked for, checked before anything is read. */

import type { Scope } from '../api.js'
import type { SpendKey } from '../model.js'
import { readWanted, type Wanted } from './choose.js'
import { UsageError } from './common/options.js'
import { type Flags, readFlags } from './flags.js'
import { type Gate, readGates } from './gates.js'
import { readKeys, readScope } from './scope.js'
import { readTargets, type Target } from './targets.js'
import type { RowRange } from './views/transcript.js'

export interface Request {
  flags: Flags
  paths: string[]
  wanted: Wanted | undefined
  scope: Scope | undefined
  keys: SpendKey[]
  gates: Gate[]
  targets: Target[]
  rows: RowRange | undefined
}

export function readRequest(args: string[]): Request {
  const { flags, paths } = readFlags(args)
  return {
    flags,
    paths,
    wanted: readWanted(flags),
    scope: readScope(flags),
    keys: readKeys(flags),
    gates: readGates(flags),
    targets: readTargets(flags),
    rows: readRange(flags.rows),
  }
}

function readRange(text: string | undefined): RowRange | undefined {
  if (text === undefined) return undefined
  const range = /^(\d+)(?:\s*(-|–|\.\.)\s*(\d*))?$/.exec(text.trim())
  if (!range) return { id: text }
  const first = Number(range[1])
  const last = range[2] ? Number(range[3] || Number.POSITIVE_INFINITY) : first
  if (first < 1 || last < first)
    throw new UsageError(`--rows takes rows from 1, such as 12, 10-40 or 200-, not "${text}".`)
  return { first, last }
}

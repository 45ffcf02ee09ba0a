/** All that `sidetrace PATH...` was asked for, checked before anything is read. */

import { readWanted, type Wanted } from './choose.js'
import { type Flags, readFlags } from './flags.js'
import { type Gate, readGates } from './gates.js'
import { readTargets, type Target } from './targets.js'
import { type RowRange, readRange } from './views/transcript.js'

export interface Request {
  flags: Flags
  paths: string[]
  wanted: Wanted | undefined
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
    gates: readGates(flags),
    targets: readTargets(flags),
    rows: readRange(flags.rows),
  }
}

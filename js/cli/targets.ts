/** The files that exports go to. `--html logs/*.jsonl` names a log as one, so each is checked before any is written. */

import { accessSync, type BigIntStats, constants, fstatSync, realpathSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { ExportFormat } from '../api.js'
import { TABLES } from '../display/index.js'
import { readInto } from '../node/files.js'
import { open } from '../node/index.js'
import { diskPathsOf, isChosenBeside } from '../node/list-logs.js'
import { UsageError } from './common/options.js'
import { expandHome } from './common/paths.js'
import { FILE_FORMATS, type Flags } from './flags.js'

export interface Target {
  flag: (typeof FILE_FORMATS)[number] | 'tables'
  format: ExportFormat
  path: string
}

/** How the two exports that look like logs begin. Each may replace one of its own kind. */
const OWN_START: Partial<Record<Target['format'], RegExp>> = { html: /^<!doctype html>/i, otlp: /^\{"resourceSpans"/ }

/** These are logs, or may hold some, whether or not a session can be made of one alone. */
const LOG_NAME = /\.(jsonl|ndjson|meta\.json|zip|tar|tgz|gz|zst|db|db-wal|db-shm)$/i

export function readTargets(flags: Flags): Target[] {
  const targets = FILE_FORMATS.flatMap((format): Target | Target[] => {
    const path = flags[format]
    return path === undefined ? [] : { flag: format, format, path: expandHome(path) }
  })
  if (flags.tables !== undefined) targets.push(...tablesIn(expandHome(flags.tables)))
  for (const { flag, format, path } of targets) {
    const first = targets.find((other) => resolve(other.path) === resolve(path))
    if (first && first.format !== format && (statsOf(path)?.isFile() ?? true))
      throw new UsageError(`--${first.flag} and --${flag} name the same file.`)
  }
  return targets
}

function tablesIn(folder: string): Target[] {
  if (statsOf(folder)?.isDirectory() === false) throw new Error(`--tables takes a folder, and ${folder} is a file.`)
  return TABLES.map((table) => ({ flag: 'tables', format: `${table}-table`, path: join(folder, `${table}.csv`) }))
}

/** `paths` are the logs, and `otherInputs` any other files that are read. */
export async function checkTargets(targets: Target[], paths: string[], otherInputs: (string | 0)[]): Promise<void> {
  let walked: string[] | undefined
  for (const { flag, format, path } of targets) {
    const stats = statsOf(path)
    if (!stats?.isFile()) continue
    const refuse = (reason: string) => new Error(`--${flag} would replace ${path}, which ${reason}. Name another file.`)
    const isTarget = (input: string | 0) => isSameFile(statsOf(input), stats)
    if ([...paths, ...otherInputs].some(isTarget)) throw refuse('is an input')
    if (!isWritable(path, stats)) throw refuse('is read-only')
    const isOwnKind = OWN_START[format]?.test(startOf(path)) ?? false
    // The walk opens every .jsonl, but finds no log in an earlier OTLP export.
    if (isOwnKind && format === 'otlp') continue
    walked ??= await diskPathsOf(paths)
    if (walked.some(isTarget)) throw refuse('is an input')
    const isPlaceholder = stats.size === 0n && format === 'otlp'
    if (!isOwnKind && !isPlaceholder && (await isLog(path))) throw refuse('is a log or a saved report')
  }
}

async function isLog(path: string): Promise<boolean> {
  const real = realpathSync(path)
  if (LOG_NAME.test(path) || LOG_NAME.test(real) || (await isChosenBeside(real))) return true
  const library = await open(real)
  try {
    await library.ready
    return library.summaries.length > 0
  } finally {
    library.close()
  }
}

function statsOf(file: string | 0): BigIntStats | undefined {
  try {
    return file === 0 ? fstatSync(0, { bigint: true }) : statSync(file, { bigint: true })
  } catch {
    // Reading or writing it will name the cause.
    return undefined
  }
}

const isSameFile = (a: BigIntStats | undefined, b: BigIntStats) => a?.dev === b.dev && a.ino === b.ino

const startOf = (path: string) => new TextDecoder().decode(readInto(new Uint8Array(32), path, 0))

/** Renaming needs no right to the file itself, and root has every right, so neither would be stopped. */
function isWritable(path: string, { mode }: BigIntStats): boolean {
  try {
    accessSync(path, constants.W_OK)
    return (mode & 0o222n) !== 0n
  } catch {
    return false
  }
}

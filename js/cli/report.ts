/** `sidetrace PATH...` */

import { once } from 'node:events'
import type { Library } from '../api.js'
import { start } from '../library/open.js'
import type { Sessions } from '../library/sessions.js'
import type { Report } from '../model.js'
import { platform } from '../node/platform.js'
import { parseFlags, readSettings, SETTINGS_FLAGS, UsageError } from './options.js'
import { painter } from './terminal.js'

const FILE_FORMATS = ['html', 'agents-csv', 'skills-csv', 'trace'] as const

const FLAGS = {
  ...SETTINGS_FLAGS,
  json: { type: 'boolean' },
  watch: { type: 'boolean' },
  html: { type: 'string' },
  'agents-csv': { type: 'string' },
  'skills-csv': { type: 'string' },
  trace: { type: 'string' },
  session: { type: 'string', multiple: true },
  'include-text': { type: 'boolean' },
  'no-text': { type: 'boolean' },
} as const

type Flags = ReturnType<typeof readFlags>['values']

function readFlags(args: string[]) {
  return parseFlags({ args, options: FLAGS, allowPositionals: true })
}

export async function report(args: string[]): Promise<void> {
  const { values: flags, positionals: paths } = readFlags(args)
  if (paths.length === 0) throw new UsageError('Name a folder of logs, such as ~/.claude or .massgen.')
  if (flags['include-text'] && flags['no-text']) throw new UsageError('Use --include-text or --no-text, not both.')

  const { library, sessions } = await start(platform, paths, { settings: readSettings(flags) }, false)
  try {
    await library.ready
    if (sessions.ids.length === 0 && !flags.watch) {
      const causes = library.report().diagnostics.filter((note) => note.severity === 'error' || note.kind === 'no-logs')
      const [{ path = null, message = 'No logs were found.' } = {}] = causes
      throw new Error(`${path ?? paths.join(', ')}: ${message}`)
    }
    await write(library, sessions, flags)
    if (flags.watch) await follow(library, () => write(library, sessions, flags))
  } finally {
    library.close()
  }
}

/** Ends only with an error, or with the process. */
function follow(library: Library, write: () => Promise<void>): Promise<never> {
  return new Promise((_, reject) => {
    let writing = Promise.resolve()
    library.watch(() => {
      writing = writing.then(write).catch(reject)
    })
  })
}

function chosenIds(all: string[], flags: Flags): string[] | undefined {
  return flags.session?.flatMap((start) => {
    const ids = all.includes(start) ? [start] : all.filter((id) => id.startsWith(start))
    if (ids.length > 1)
      throw new Error(`${ids.length} sessions have an id that starts with "${start}". Give more of it.`)
    if (ids.length === 0 && !flags.watch) throw new Error(`No session has an id that starts with "${start}".`)
    return ids
  })
}

async function write(library: Library, sessions: Sessions, flags: Flags): Promise<void> {
  const sessionIds = chosenIds(sessions.ids, flags)
  const options = { sessionIds, includeText: flags['no-text'] ? false : flags['include-text'] }
  const chosenJson = sessionIds || flags['no-text'] ? library.export('json', options) : undefined

  const files = FILE_FORMATS.flatMap((format) =>
    flags[format] === undefined ? [] : [[format, flags[format]] as const],
  )
  for (const [format, path] of files) (await import('./save.js')).save(path, library.export(format, options))
  if (flags.html !== undefined && flags['include-text']) {
    process.stderr.write(
      'warning: the page holds prompts, titles, paths and error text. Look through it before you share it.\n',
    )
  }
  if (flags.json) return print(chosenJson === undefined ? sessions.json() : [chosenJson])

  const { diagnostics, table } = await import('./table.js')
  const report: Report = chosenJson === undefined ? library.report() : JSON.parse(chosenJson)
  if (files.length === 0) {
    const clear = flags.watch && process.stdout.isTTY ? '\x1b[H\x1b[2J' : ''
    process.stdout.write(clear + table(report, painter(process.stdout.isTTY)))
  }
  process.stderr.write(diagnostics(report.diagnostics))
}

/** One line. The pieces are written in one go, since a watched library may change while a slow reader holds it up. */
async function print(pieces: Iterable<Uint8Array | string>): Promise<void> {
  process.stdout.cork()
  for (const piece of pieces) process.stdout.write(piece)
  const isDrained = process.stdout.write('\n')
  const drain = isDrained || once(process.stdout, 'drain')
  process.stdout.uncork()
  await drain
}

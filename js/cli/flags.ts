/** The flags of `sidetrace PATH...`, and which of them go together. */

import { parseFlags, SETTINGS_FLAGS, UsageError } from './common/options.js'
import { isPipe } from './pipes.js'

export const FILE_FORMATS = ['html', 'agents-csv', 'skills-csv', 'trace', 'otlp'] as const
const VIEWS = ['list', 'by', 'limits', 'profile', 'what-if', 'search', 'transcript'] as const

const on = { type: 'boolean' } as const
const text = { type: 'string' } as const
const texts = { type: 'string', multiple: true } as const

const FLAGS = {
  ...SETTINGS_FLAGS,
  home: on,
  keep: text,
  watch: on,

  since: text,
  until: text,
  project: text,
  session: texts,
  last: text,
  where: texts,

  list: on,
  by: texts,
  limits: on,
  profile: on,
  'what-if': texts,
  agent: text,
  search: text,
  transcript: text,
  rows: text,
  errors: on,
  all: on,
  notices: on,
  json: on,

  'fail-on': texts,
  'max-cost': texts,
  'require-skill': texts,

  html: text,
  'agents-csv': text,
  'skills-csv': text,
  trace: text,
  otlp: text,
  tables: text,
  owner: text,
  'include-text': on,
  'no-text': on,
} as const

export type View = (typeof VIEWS)[number]
type Name = keyof typeof FLAGS

/** Each flag on the left makes no sense with those on its right. */
const CONFLICTS: [Name, Name[]][] = [
  ...VIEWS.map((view, at): [Name, Name[]] => [view, VIEWS.slice(at + 1)]),
  ['include-text', ['no-text']],
  ['no-text', ['search', 'transcript']],
  ['watch', ['fail-on', 'max-cost', 'require-skill', 'search']],
]

const NEEDS: [Name, Name][] = [
  ['rows', 'transcript'],
  ['errors', 'transcript'],
]

export type Flags = ReturnType<typeof readFlags>['flags']

export function readFlags(args: string[]) {
  const { values: flags, positionals: paths } = parseFlags({ args, options: FLAGS, allowPositionals: true })
  const has = (name: Name) => flags[name] !== undefined
  for (const [name, others] of CONFLICTS) {
    const other = others.find(has)
    if (has(name) && other) throw new UsageError(`Use --${name} or --${other}, not both.`)
  }
  for (const [name, needed] of NEEDS) {
    if (has(name) && !has(needed)) throw new UsageError(`--${name} goes with --${needed}.`)
  }
  if (has('agent') && !has('profile') && !has('what-if'))
    throw new UsageError('--agent goes with --profile or --what-if.')
  if (has('owner') && !has('html') && !has('tables') && !(flags.json && !VIEWS.some(has)))
    throw new UsageError(
      '--owner labels what is saved with --html, --json or --tables. To choose by it, use --where owner=NAME.',
    )
  if (flags.owner?.trim() === '') throw new UsageError('--owner was given no value.')
  // An unset variable in a script must not switch a filter or a gate off.
  for (const [name, value] of Object.entries(flags)) {
    if (name !== 'session' && [value].flat().includes('')) throw new UsageError(`--${name} was given no value.`)
  }
  if (paths.length === 0 && !flags.home && !has('keep'))
    throw new UsageError("Name a folder of logs, such as ~/.claude or .massgen, or give --home for each program's own.")
  if (flags.watch && paths.some(isPipe))
    throw new UsageError('--watch cannot follow standard input or a pipe. Name a file.')
  return { flags, paths }
}

export const viewOf = (flags: Flags) => VIEWS.find((view) => flags[view] !== undefined)

/** Changes as `--what-if` writes them, such as `file:notes.txt=25%`: their parts, and their words. */

import type { Profile } from 'sidetrace'
import { addedTextName } from '../../js/display/added-text.js'

/** What a change's value is, and so which control sets it. */
export type ValueKind = 'share' | 'size' | 'model' | 'lifetime' | 'none'

interface Words {
  /** The action. Its value reads on from it. */
  title: string
  kind: ValueKind
}

const SETTINGS = new Map<string, Words>([
  ['cache', { title: 'Keep main’s cache', kind: 'lifetime' }],
  ['subagent-cache', { title: 'Keep subagents’ cache', kind: 'lifetime' }],
  ['model', { title: 'Run main', kind: 'model' }],
  ['subagent-model', { title: 'Run subagents', kind: 'model' }],
  ['compact-at', { title: 'Compact', kind: 'size' }],
  ['start', { title: 'Cut the starting prompt', kind: 'share' }],
  ['thinking', { title: 'Cut thinking', kind: 'share' }],
])

const WAYS_TO_LOAD_TOOLS = new Map([
  ['tools=first', 'Load a session’s tools with one search at its start'],
  ['tools=upfront', 'Load all tools from the start, deferring none'],
])

const SOURCES = new Map<string, (name: string) => string>([
  ['file', (name) => name],
  ['tool', (name) => `the results of ${name}`],
  ['skill', (name) => `the skill ${name}`],
  ['hook', (name) => `the text of the hook ${name}`],
  ['agent', (name) => `the reports of ${name}`],
  ['reminder', (name) => `“${addedTextName(name)}”`],
  ['output', (name) => (name === 'text' ? 'replies' : `what is written for ${name}`)],
])

/** The value that a new cut starts with. */
export const FIRST_SHARE = '50%'

/** All before the value. A file's name may hold a `=` of its own. */
export function subjectOf(change: string): string {
  return change.includes('=') ? change.slice(0, change.lastIndexOf('=')) : change
}

export function settingOf(change: string): string {
  return change.slice(subjectOf(change).length + 1)
}

export function withValue(change: string, value: string): string {
  return `${subjectOf(change)}=${value}`
}

/** Whether it names a file, a tool or the like. */
export function isNamed(change: string): boolean {
  return subjectOf(change).includes(':')
}

/** Without text a change names its file or command by an id, which tells a reader nothing. Only for its words. */
export function withoutId(change: string, { rows }: Pick<Profile, 'rows'>): string {
  const subject = subjectOf(change)
  const kind = rows.find((row) => row.change === subject && row.target === null)?.subject
  return kind === 'file' || kind === 'command' ? change.replace(/:[\da-f]{8}=/, `:one ${kind}=`) : change
}

/** `shorten` makes a file's path fit for reading. What is no known change is shown as it was typed. */
export function wordsFor(change: string, shorten = (path: string) => path): Words {
  const [prefix = '', ...rest] = subjectOf(change).split(':')
  const name = ['file', 'output'].includes(prefix) ? shorten(rest.join(':')) : rest.join(':')
  const source = isNamed(change) && SOURCES.get(prefix)?.(name)
  if (source) return { title: `Cut ${source}`, kind: 'share' }
  return SETTINGS.get(subjectOf(change)) ?? { title: WAYS_TO_LOAD_TOOLS.get(change) ?? change, kind: 'none' }
}

/** The changes that need no name, each with a value to start from. */
export function generalChanges(models: readonly string[]): string[] {
  const [model] = models
  return [
    'cache=5m',
    'subagent-cache=1h',
    ...(model ? [`model=${model}`, `subagent-model=${model}`] : []),
    'compact-at=120k',
    'start=80%',
    `thinking=${FIRST_SHARE}`,
    ...WAYS_TO_LOAD_TOOLS.keys(),
  ]
}

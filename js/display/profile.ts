/** The words for a profile's categories and rows. A value from a newer version is shown as it is. */

import type { SkillWork } from '../model.js'
import { addedTextName } from './added-text.js'
import { dollars, plural } from './numbers.js'

/** In the order that they are stacked, with what each holds. */
export const CATEGORIES = {
  start: ['Starting prompt', 'The system prompt, the tools and what else a first request holds'],
  summary: ['Summaries', 'What compactions left, and the requests that wrote it'],
  instruction: ['Instructions', 'Instruction files, hook text and reminders that came later'],
  skill: ['Skills', 'The text of skills'],
  prompt: ['Prompts', 'Messages from the user or the parent'],
  agent: ['Agent reports', 'Reports and messages from other agents'],
  tool: ['Tool results', 'What tools returned'],
  output: ['Own output', 'Text, thinking and calls: writing them, and carrying them'],
  rebuild: ['Cache rebuilds', 'The extra paid to write a cache again'],
  unexplained: ['Unexplained', 'What the logs cannot place'],
} as const

export const TOKEN_CLASSES = {
  cacheRead: 'cache reads',
  cacheWrite5m: '5-minute cache writes',
  cacheWrite1h: '1-hour cache writes',
  output: 'output',
  input: 'fresh input',
  other: 'other',
} as const

const CAUSES = new Map([
  ['expiry', 'after the cache expired'],
  ['tools', 'after the tools changed'],
  ['model', 'after the model changed'],
  ['skill', 'after a skill was called'],
  ['unknown', 'with no reason logged'],
])

const WORDS = new Map<string, readonly [string, string]>(Object.entries(CATEGORIES))

export function categoryName(category: string): string {
  return WORDS.get(category)?.[0] ?? category
}

export function categoryHint(category: string): string | undefined {
  return WORDS.get(category)?.[1]
}

/** Reads on from "rebuilt". */
export function rebuildCause(cause: string): string {
  return CAUSES.get(cause) ?? cause
}

/** A row's name. That of a rebuild is its cause, and that of a hook says that it is one. */
export function sourceName(row: { category: string; name: string | null; subject: string }): string | null {
  if (row.name === null) return null
  if (row.category === 'rebuild') return rebuildCause(row.name)
  if (row.subject === 'hook') return row.name === 'hook' ? 'A hook' : `${row.name} hook`
  if (row.category === 'start' || row.category === 'instruction') return addedTextName(row.name)
  return row.category === 'tool' && row.name === 'background-job' ? 'Notices of background jobs' : row.name
}

/** `$6.20 in 48 requests and 3 agents`. */
export function workText({ usd, requests, agents }: SkillWork): string {
  const extent = plural(requests, 'request') + (agents > 0 ? ` and ${plural(agents, 'agent')}` : '')
  return usd === null ? extent : `${dollars(usd)} in ${extent}`
}

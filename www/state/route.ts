/**
 * Where the user is, and how they left it. The route is in the URL's hash, and the rest in the history entry's own
 * state, so that Back, Forward and a reload return to both.
 */

import type { SearchHit } from 'sidetrace'
import { Store } from './store.js'

export const FILTER_KEYS = [
  'text',
  'program',
  'project',
  'from',
  'to',
  'model',
  'type',
  'skill',
  'source',
  'where',
] as const
const SPEND_KEYS = ['by', 'window', 'split', 'cut', 'left', 'right'] as const
const LIBRARY_KEYS = ['demo', 'list', ...SPEND_KEYS, 'a', 'b', 'search', 'plan', ...FILTER_KEYS] as const
const KEYS = [...LIBRARY_KEYS, 'session', 'tab', 'find', 'agent', 'view', 'row', 'hit', 'run', 'sessionPlan'] as const
/** All that the address bar shows while text is hidden. Any other part can spell a word, a path or a name. */
const KEYS_WITHOUT_TEXT = [
  'demo',
  'list',
  'program',
  'from',
  'to',
  'source',
  'by',
  'split',
  'cut',
  'tab',
  'view',
] as const

/**
 * `list` is the library's tab, `a` and `b` the sessions it compares, `tab` the session's tab and `view` the agent's.
 * `text` filters the list of sessions, `search` is sought in all their transcripts, and `find` in those of one.
 * `where` narrows the requests that count, `by` groups them, and `window` is a usage limit's. With `split`, Compare takes
 * two selections: those before and after `cut`, or those whose values are `left` and `right`.
 * `hit` is set where `row` was reached as a hit of `find`, and not by another link.
 */
export type Route = { [Key in (typeof KEYS)[number]]?: string | undefined }

/** Sort orders, scroll positions and the like, by name. `view.ts` reads and writes it. */
type View = Map<string, unknown>

interface Entry {
  version: typeof VERSION
  id: number
  route: Route
  view: View
  isTextHidden: boolean
  /** A few sessions of the logs that it was made for. An address that was typed or linked to has none. */
  sessionIds?: readonly string[] | undefined
}

const VERSION = 1
/** Safari refuses more than a few changes of the history a second. */
const SAVE_MS = 300

/** An entry cannot be written once Back has left it, so its last changes are only here. */
const views = new Map<number, View>()
let entry = readEntry()
let isTextHidden = entry.isTextHidden
let saveTimer: ReturnType<typeof setTimeout> | undefined
/** The field whose change made this entry, for as long as it keeps the focus, and the parts that it changes. */
let editedField: Element | null = null
let editedKeys = ''

export const route = new Store(entry.route)
/** Changes with every move, even one to the same place. A return is Back, Forward or a reload. */
export const visit = new Store({ count: 0, isReturn: true })
/** Text stays hidden through a reload. */
export const wasTextHidden = isTextHidden

addEventListener('popstate', () => {
  entry = readEntry()
  save()
  arrive(true)
})
addEventListener('beforeunload', () => save())
addEventListener('focusout', () => {
  editedField = null
})

/** The view goes along, but for that of a session which is left. `isAfresh` leaves all of it behind. */
export function navigate(next: Route, { replace = false, isAfresh = false } = {}): void {
  const isNewEntry = !replace && hashOf(next, KEYS) !== hashOf(entry.route, KEYS)
  if (isNewEntry && saveTimer !== undefined) save()
  const isCarried = (name: string) => !isAfresh && (next.session === entry.route.session || name.startsWith('library'))
  const view = new Map([...entry.view].filter(([name]) => isCarried(name)))
  const sessionIds = isAfresh ? undefined : entry.sessionIds
  entry = { ...entry, id: isNewEntry ? Math.random() : entry.id, route: next, view, sessionIds }
  views.set(entry.id, view)
  save(isNewEntry ? 'pushState' : 'replaceState')
  arrive(false)
}

/** For a field that changes with every key. Its changes make one history entry, until the focus leaves it. */
export function edit(changes: Route): void {
  const field = document.activeElement === document.body ? null : document.activeElement
  const keys = Object.keys(changes).join()
  const isContinued = field !== null && field === editedField && keys === editedKeys
  editedKeys = keys
  const { id } = entry
  navigate(here(changes), { replace: isContinued })
  if (isContinued || entry.id !== id) editedField = field
}

/**
 * Ties this entry to the logs that hold `openIds`. An entry that was made for other logs starts afresh, since its
 * filters, ticks and selection mean nothing in these.
 */
export function tieToLogs(openIds: readonly string[]): void {
  if (entry.sessionIds?.length && !entry.sessionIds.some((id) => openIds.includes(id))) {
    navigate({ demo: entry.route.demo }, { replace: true, isAfresh: true })
  }
  // Both ends, because new sessions come at one and old logs are deleted at the other.
  entry.sessionIds = [...openIds.slice(0, 3), ...openIds.slice(-3)]
  save()
}

export function hrefOf(target: Route): string {
  return hashOf(target, isTextHidden ? KEYS_WITHOUT_TEXT : KEYS)
}

/** Keeps text out of the address bar and of links, here and on each entry that is returned to. The route stays whole. */
export function hideTextInAddress(isHidden: boolean): void {
  isTextHidden = isHidden
  save()
}

export function currentView(): View {
  return entry.view
}

export function saveViewSoon(): void {
  saveTimer ??= setTimeout(() => save(), SAVE_MS)
}

/** The current route with some parts changed. */
export function here(changes: Route): Route {
  return { ...route.get(), ...changes }
}

/** The library, with the filters that it had. */
export function toLibrary(changes: Route = {}): Route {
  const left = { session: undefined, tab: undefined, find: undefined, sessionPlan: undefined }
  return { ...toAgent(undefined), ...left, view: undefined, ...changes }
}

export function toSession(session: string): Route {
  return toLibrary({ session })
}

export function toAgent(agent: string | undefined): Route {
  return here({ agent, row: undefined, hit: undefined, run: undefined })
}

/** A row of an agent's transcript, or the agent's overview if no row is known. */
export function toRow(agent: string, row: string | null | undefined): Route {
  return { ...toAgent(agent), view: row ? 'transcript' : undefined, row: row ?? undefined }
}

/** The row that a search for `find` gave, in its session's list of hits. */
export function toHit({ sessionId, agentId, rowId }: SearchHit, find: string): Route {
  return { ...toRow(agentId, rowId), session: sessionId, tab: 'found', find, hit: '1' }
}

export function withoutFilters(): Route {
  return Object.fromEntries(FILTER_KEYS.map((key) => [key, undefined]))
}

function arrive(isReturn: boolean): void {
  editedField = null
  visit.set({ count: visit.get().count + 1, isReturn })
  route.set(entry.route)
}

function save(method: 'pushState' | 'replaceState' = 'replaceState'): void {
  clearTimeout(saveTimer)
  saveTimer = undefined
  try {
    history[method]({ ...entry, isTextHidden }, '', hrefOf(entry.route))
  } catch {
    // Safari refuses many changes in a row, as from a held arrow key. The page must still move.
  }
}

/** An address that was typed or linked to has no state yet. */
function readEntry(): Entry {
  const stored: Entry | undefined = history.state?.version === VERSION ? history.state : undefined
  const id = stored?.id ?? Math.random()
  const view = views.get(id) ?? stored?.view ?? new Map()
  views.set(id, view)
  return { version: VERSION, route: readHash(), isTextHidden: false, ...stored, id, view }
}

function readHash(): Route {
  const params = new URLSearchParams(location.hash.slice(1))
  return Object.fromEntries(KEYS.map((key) => [key, params.get(key) ?? undefined]))
}

function hashOf(target: Route, keys: readonly (keyof Route)[]): string {
  const pairs = keys.flatMap((key) => (target[key] ? [[key, target[key]]] : []))
  return `#${new URLSearchParams(pairs)}`
}

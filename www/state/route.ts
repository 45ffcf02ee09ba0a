/** Where the user is. It is kept in the URL's hash, so that back, forward and reload follow the selection. */

import { Store } from './store.js'

export const FILTER_KEYS = ['text', 'project', 'from', 'to', 'model', 'type', 'skill', 'source'] as const
const KEYS = ['demo', 'list', 'a', 'b', ...FILTER_KEYS, 'session', 'tab', 'find', 'agent', 'view', 'row'] as const

/** `list` is the library's tab, `a` and `b` the sessions it compares, `tab` the session's tab and `view` the agent's. */
export type Route = { [Key in (typeof KEYS)[number]]?: string | undefined }

export const route = new Store(readHash())

addEventListener('hashchange', () => route.set(readHash()))

export function navigate(next: Route, { replace = false } = {}): void {
  if (hrefOf(next) !== hrefOf(route.get())) {
    try {
      history[replace ? 'replaceState' : 'pushState'](null, '', hrefOf(next))
    } catch {
      // Safari refuses many changes in a row, as from a held arrow key. The page must still move.
    }
  }
  route.set(next)
}

export function hrefOf(target: Route): string {
  const pairs = KEYS.flatMap((key) => (target[key] ? [[key, target[key]]] : []))
  return `#${new URLSearchParams(pairs)}`
}

/** The current route with some parts changed. */
export function here(changes: Route): Route {
  return { ...route.get(), ...changes }
}

/** The library, with the filters that it had. */
export function toLibrary(changes: Route = {}): Route {
  const left = { session: undefined, tab: undefined, find: undefined }
  return { ...toAgent(undefined), ...left, view: undefined, ...changes }
}

export function toSession(session: string): Route {
  return toLibrary({ session })
}

export function toAgent(agent: string | undefined): Route {
  return here({ agent, row: undefined })
}

/** A row of an agent's transcript, or the agent's overview if no row is known. */
export function toRow(agent: string, row: string | null | undefined): Route {
  return here({ agent, view: row ? 'transcript' : undefined, row: row ?? undefined })
}

export function withoutFilters(): Route {
  return Object.fromEntries(FILTER_KEYS.map((key) => [key, undefined]))
}

function readHash(): Route {
  const params = new URLSearchParams(location.hash.slice(1))
  return Object.fromEntries(KEYS.map((key) => [key, params.get(key) ?? undefined]))
}

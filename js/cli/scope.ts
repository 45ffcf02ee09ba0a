/** Which requests the flags count, and what they group them by. */

import type { LibraryView, Scope } from '../api.js'
import { isSpendKey, isValueKey, NO_VALUE, plural, readSpan, SPEND_KEYS, type Span } from '../display/index.js'
import type { SpendKey } from '../model.js'
import { UsageError } from './common/options.js'
import type { Flags } from './flags.js'

const KEYS = Object.keys(SPEND_KEYS)

/** Checks the flags at once. Undefined if every request counts. */
export function readScope(flags: Flags): Scope | undefined {
  const [since, until] = [spanOf('since', flags.since), spanOf('until', flags.until)]
  if (since && until && since.start > until.end) throw new UsageError('--since is later than --until.')
  if (!since && !until && !flags.where) return undefined
  // A day counts to its end. A moment does not count itself, so that ranges which meet there share no request.
  const scope: Scope = { since: since?.start, until: until && (until.end > until.start ? until.end + 1 : until.end) }

  const given = new Set<string>()
  for (const condition of flags.where ?? []) {
    const [, typedKey = '', value] = /^\s*([^=]*?)\s*=\s*(.*\S)\s*$/s.exec(condition) ?? []
    const key = typedKey.toLowerCase()
    if (given.has(key)) throw new UsageError(`--where takes one value for ${key}.`)
    given.add(key)
    if (key === 'limit') scope.limit = value
    else if (isValueKey(key)) scope.where = { ...scope.where, [key]: value === NO_VALUE ? null : value }
    else {
      const keys = `${KEYS.filter(isValueKey).join(', ')} or limit`
      throw new UsageError(`--where takes KEY=VALUE, where KEY is ${keys}, not "${condition}".`)
    }
  }
  return scope
}

export function readKeys({ by }: Flags): SpendKey[] {
  if (!by) return []
  const typed = by.flatMap((list) => list.toLowerCase().split(/[,\s]+/)).filter(Boolean)
  const wrong = typed.length === 0 ? by.join() : typed.find((key) => !isSpendKey(key))
  if (wrong !== undefined) throw new UsageError(`--by takes ${KEYS.join(', ')}, not "${wrong}".`)
  return [...new Set(typed.filter(isSpendKey))]
}

export function within(library: LibraryView, scope: Scope | undefined): LibraryView {
  if (scope?.limit !== undefined && !library.limits().some(({ id }) => id === scope.limit))
    throw new Error(`No window has the id "${scope.limit}". --limits lists them.`)
  return scope ? library.within(scope) : library
}

/** A sentence, if there are sessions that may lie inside the dates and yet are in no range. */
export function undatedSessions(library: LibraryView, scope: Scope | undefined): string[] {
  if (scope?.since === undefined && scope?.until === undefined) return []
  const { length } = library.summaries.filter(({ startedAt, usage }) => !startedAt && usage.outputTokens > 0)
  return length === 0 ? [] : [`the dates leave out ${plural(length, 'session')} whose log has no time`]
}

function spanOf(flag: string, typed: string | undefined): Span | undefined {
  if (typed === undefined) return undefined
  const span = readSpan(typed)
  if (span) return span
  throw new UsageError(`--${flag} takes a date such as 2026-03-01, "2026-03-01 14:30", today or 7d, not "${typed}".`)
}

/** What was lost, repaired or missing. Notes that change nothing are left to the JSON. */

import { count } from '../../display/index.js'
import type { Diagnostic } from '../../model.js'

const SHOWN = 20
/** A library can have the same warning for every session, which would push the answer off the screen. */
const WARNINGS_OF_A_KIND = 2

export function diagnosticLines(all: readonly Diagnostic[], showsAll: boolean): string[] {
  const notes = ['error', 'warning'].flatMap((severity) => all.filter((note) => note.severity === severity))
  const counts = new Map<string, number>()
  const unrepeated = notes.filter(({ severity, kind }) => {
    counts.set(kind, (counts.get(kind) ?? 0) + 1)
    return severity === 'error' || (counts.get(kind) ?? 0) <= WARNINGS_OF_A_KIND
  })
  const lines = (showsAll ? notes : unrepeated.slice(0, SHOWN)).map((note) => {
    const times = note.count > Math.max(note.lines.length, 1) ? ` (${note.count} times)` : ''
    const place = [note.path ?? note.sessionId, note.lines.join(',')].filter(Boolean).join(':')
    return [note.severity, place, note.message].filter(Boolean).join(': ') + times
  })
  if (notes.length > lines.length) lines.push(`and ${count(notes.length - lines.length)} more; --all shows them`)
  return lines
}

/** What a program was not asked to log, and which of its flags would have. */
export function gapNotes(all: readonly Diagnostic[]): string[] {
  const gaps = all.filter(({ severity, kind }) => severity === 'info' && /^(missing-|result-only$)/.test(kind))
  return [...new Map(gaps.map(({ kind, message }) => [kind, message])).values()]
}

/** What was lost, repaired or missing. Notes that change nothing are left to the JSON. */

import { count } from '../../display/index.js'
import type { Diagnostic } from '../../model.js'

const ERRORS_SHOWN = 20

/** Each error has a line. Warnings are the same on every run over old logs, so several are summed up in one. */
export function diagnosticLines(all: readonly Diagnostic[], listsAll = false): string[] {
  const errors = all.filter(({ severity }) => severity === 'error')
  const warnings = all.filter(({ severity }) => severity === 'warning')
  if (listsAll) return [...errors, ...warnings].map(lineOf)
  const lines = errors.slice(0, ERRORS_SHOWN).map(lineOf)
  if (errors.length > lines.length) lines.push(`and ${count(errors.length - lines.length)} more; --notices lists them`)
  return [...lines, ...(warnings.length > 1 ? [summaryOf(warnings)] : warnings.map(lineOf))]
}

function lineOf(note: Diagnostic): string {
  const times = note.count > Math.max(note.lines.length, 1) ? ` (${note.count} times)` : ''
  const place = [note.path ?? note.sessionId, note.lines.join(',')].filter(Boolean).join(':')
  return [note.severity, place, note.message].filter(Boolean).join(': ') + times
}

function summaryOf(warnings: Diagnostic[]): string {
  const counts = new Map<string, number>()
  for (const { kind } of warnings) counts.set(kind, (counts.get(kind) ?? 0) + 1)
  const kinds = [...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([kind, times]) => `${kind.replaceAll('-', ' ')} (${count(times)})`)
  return `${count(warnings.length)} notices: ${kinds.join(', ')}. --notices lists them.`
}

/** What a program was not asked to log, and which of its flags would have. */
export function gapNotes(all: readonly Diagnostic[]): string[] {
  const gaps = all.filter(({ severity, kind }) => severity === 'info' && /^(missing-|result-only$)/.test(kind))
  return [...new Map(gaps.map(({ kind, message }) => [kind, message])).values()]
}

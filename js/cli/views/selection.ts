/** What every view is given. */

import type { LibraryView } from '../../api.js'
import { costText, count, dollars, estimatedUsd, plural, tokens, totalTokens } from '../../display/index.js'
import type { Cost, Report, Session, SessionSummary } from '../../model.js'
import { type Paint, printable } from '../common/terminal.js'

/** The chosen sessions, and how to show them. */
export interface Selection {
  library: LibraryView
  /** Undefined if all are chosen. */
  sessionIds: readonly string[] | undefined
  /** Newest first. */
  summaries: readonly SessionSummary[]
  totals(): Omit<Report, 'sessions'>
  /** False under `--no-text`. */
  hasText: boolean
  /** Any id as it is to be printed. Without text, that is as a shared page has it. */
  shownId(id: string): string
  /** Enough of a session's id for `--session`. */
  shortId(id: string): string
  /** Nothing is to be left out. */
  showsAll: boolean
  paint: Paint
  /** The terminal's, or infinite for a pipe. */
  width: number
}

export function sessionsOf({ library }: Selection, summaries: readonly SessionSummary[]): Session[] {
  return summaries.flatMap(({ id }) => library.session(id) ?? [])
}

export function atMost<T>(items: readonly T[], limit: number, { showsAll }: Selection): readonly T[] {
  return showsAll ? items : items.slice(0, limit)
}

/** A line that says how many were left out, if any were. */
export function leftOut(number: number, noun: string, { paint }: Selection, nouns = `${noun}s`): string[] {
  return number > 0
    ? [paint('dim', `… ${count(number)} ${number === 1 ? noun : nouns} left out; --all shows everything`)]
    : []
}

/** A cost, and beside a lower bound the estimate of the whole. */
export function costWithEstimate(cost: Cost): string {
  const estimate = dollars(estimatedUsd(cost) ?? cost.usd)
  return estimate === dollars(cost.usd) ? costText(cost) : `${costText(cost)} (estimated ${estimate})`
}

/** The totals, and what their marks mean. */
export function totalLines(selection: Selection, ...moreNotes: (string | false)[]): string[] {
  const { usage, cost, isIncomplete } = selection.totals()
  const figures = [
    plural(selection.summaries.length, 'session'),
    `${tokens(totalTokens(usage))} tokens`,
    costWithEstimate(cost),
    isIncomplete && 'incomplete',
  ]
  const cut = selection.summaries.filter(({ whole }) => whole).length
  const cutNote = cut > 0 && `Of ${plural(cut, 'session')} only the chosen requests count.`
  return [selection.paint('bold', figures.filter(Boolean).join(', ')), costNote(cost, selection, cutNote, ...moreNotes)]
}

export function costNote(cost: Cost, { paint }: Selection, ...moreNotes: (string | false)[]): string {
  const unpriced = cost.unpricedModels.map(printable).join(', ')
  const notes = [
    'Cost is an estimate at API prices.',
    costText(cost).startsWith('≥') && '≥ marks a lower bound.',
    ...moreNotes,
    unpriced && `No price for ${unpriced}: set one with --settings.`,
  ]
  return paint('dim', notes.filter(Boolean).join(' '))
}

export const asText = (lines: readonly string[]) => `${lines.join('\n')}\n`

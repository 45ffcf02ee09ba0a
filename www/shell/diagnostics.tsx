import { useMemo } from 'preact/hooks'
import type { Diagnostic } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { count, plural } from '../lib/format.js'
import { shortTitle } from '../library/titles.js'
import { logs } from '../state/logs.js'
import { toSession } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Callout, Stat, useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'

const SEVERITIES = ['error', 'warning', 'info']

/** What was repaired, skipped or missing, by file and line. The open session's notes come first. */
export function Diagnostics({ sessionId }: { sessionId: string | undefined }) {
  const { report, summaries } = useStore(logs)
  const sessions = useMemo(() => new Map(summaries.map((summary) => [summary.id, summary])), [summaries])
  const notes = useMemo(() => {
    const rank = (note: Diagnostic) => SEVERITIES.indexOf(note.severity) + (note.sessionId === sessionId ? 0 : 3)
    return sorted(report?.diagnostics ?? [], rank)
  }, [report, sessionId])
  const linkTo = (note: Diagnostic) => {
    const session = sessions.get(note.sessionId ?? '')
    return (
      session && (
        <Go class="clip" to={toSession(session.id)}>
          {shortTitle(session)}
        </Go>
      )
    )
  }
  const [shown, more] = useFirst(notes, 30)
  if (!report) return null
  const { lines } = report
  return (
    <>
      <dl class="stats">
        <Stat label="Lines read">{count(lines.read)}</Stat>
        <Stat label="Repaired">{count(lines.recovered)}</Stat>
        <Stat label="Not read">{count(lines.reported)}</Stat>
        <Stat label="Half written">{count(lines.pending)}</Stat>
        <Stat label="Blank">{count(lines.blank)}</Stat>
      </dl>
      {report.isIncomplete && <Callout severity="warning">Something was not read, so totals may be too low.</Callout>}
      {report.diagnostics.length === 0 && <p class="muted">Nothing was skipped, repaired or missing.</p>}
      <ul class="notes">
        {shown.map((note, index) => (
          <li key={index}>
            <Icon name={note.severity} tone={note.severity} label={note.severity} />
            <div>
              {linkTo(note)}
              {note.message || note.kind}
              <div class="mono faint">{placeOf(note)}</div>
            </div>
          </li>
        ))}
      </ul>
      {more}
    </>
  )
}

function placeOf({ path, lines, count }: Diagnostic): string {
  const numbers = lines.length > 0 && `${lines.length > 1 ? 'lines' : 'line'} ${lines.join(', ')}`
  const times = count > Math.max(lines.length, 1) && plural(count, 'time')
  return [path, numbers, times].filter(Boolean).join(' · ')
}

/** Columns that several of a session's tables share. */

import type { Session } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { dateAndClock, exactClock } from '../lib/format.js'
import { AgentLabel } from '../ui/agent-label.js'
import type { Column } from '../ui/table.js'

export function timeColumn<T>(timeOf: (item: T) => string | null): Column<T> {
  return {
    title: 'When',
    width: 90,
    from: 520,
    rank: timeOf,
    cell: (item) => (
      <time class="faint" title={dateAndClock(timeOf(item))}>
        {exactClock(timeOf(item))}
      </time>
    ),
  }
}

export function agentColumn<T>(session: Session, idOf: (item: T) => string, title = 'Agent'): Column<T> {
  const family = familyOf(session)
  const cell = (item: T) => <AgentLabel family={family} id={idOf(item)} />
  return { title, width: 110, grow: 0.2, rank: (item) => family.labelOf(idOf(item)), cell }
}

/** Text from the log, which takes the spare width. */
export function textColumn<T>(title: string, textOf: (item: T) => string | null, from = 0): Column<T> {
  const cell = (item: T) => (
    <span class="muted clip" title={textOf(item) ?? undefined}>
      {textOf(item)}
    </span>
  )
  return { title, width: 100, grow: 1, from, cell }
}

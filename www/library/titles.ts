import type { SessionSummary } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { type ListedTitle, listedTitles } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { logs } from '../state/logs.js'

type Titled = Pick<SessionSummary, 'id' | 'title' | 'startedAt'>

/** A session's title, told apart from those of all that are open, so that it reads the same under any filter. */
export function listedTitle(session: Titled): ListedTitle {
  return titlesIn(logs.get().summaries).get(session.id) ?? { lead: '', text: titleOf(session), detail: null }
}

/** The same as one text, where a line has no room for the opening that it shares with others. */
export function shortTitle(session: Titled): string {
  const { lead, text } = listedTitle(session)
  return lead ? `…${text}` : text
}

const titlesIn = cached((sessions: readonly SessionSummary[]) => {
  const titled = sessions.flatMap(({ id, title, result }) => (title ? [{ id, title, result }] : []))
  return new Map(listedTitles(titled).map((title, at) => [titled[at]?.id, title]))
})

import type { SessionSummary } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { type ListedTitle, listedTitles } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { logs } from '../state/logs.js'

/** A session's title, told apart from those of all that are open, so that it reads the same under any filter. */
export function listedTitle(session: SessionSummary): ListedTitle {
  return titlesIn(logs.get().summaries).get(session.id) ?? { lead: '', text: titleOf(session), detail: null }
}

const titlesIn = cached((sessions: readonly SessionSummary[]) => {
  const titled = sessions.flatMap(({ id, title, result }) => (title ? [{ id, title, result }] : []))
  return new Map(listedTitles(titled).map((title, at) => [titled[at]?.id, title]))
})

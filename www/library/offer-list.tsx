import { count, plural } from '../lib/format.js'
import { useFirst } from '../ui/blocks.js'

/** Skills or types of agent, each with how many sessions had it on offer. */
export function OfferList({ offers }: { offers: readonly { name: string; sessions: number }[] }) {
  const [shown, more] = useFirst(offers, 60)
  return (
    <>
      <ul class="chips">
        {shown.map(({ name, sessions }) => (
          <li key={name} class="tag" title={`On offer in ${plural(sessions, 'session')}`}>
            {name} {sessions > 1 && <span class="faint">{count(sessions)}</span>}
          </li>
        ))}
      </ul>
      {more}
    </>
  )
}

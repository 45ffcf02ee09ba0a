import { useEffect, useState } from 'preact/hooks'
import { plural } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { logs } from '../state/logs.js'
import { route, toLibrary, toSession, withoutFilters } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Go, IconButton } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'

/** The sessions that began while another was open and followed. The library shows them by itself. */
export function Arrivals() {
  const { source, summaries, isFollowing, isLoading } = useStore(logs)
  const { session } = useStore(route)
  const [known, setKnown] = useState<ReadonlySet<string> | null>(null)
  const isWatching = isFollowing && !isLoading && session !== undefined
  const dismiss = () => setKnown(new Set(summaries.map(({ id }) => id)))
  useEffect(() => (isWatching ? dismiss() : setKnown(null)), [isWatching, session, source])

  const arrived = isWatching && known ? summaries.filter(({ id }) => !known.has(id) && id !== session) : []
  const [first, second] = arrived
  if (!first) return null
  return (
    <div class="notice" role="status">
      <Icon name="running" tone="running" />
      <span>
        {second ? (
          <Go to={toLibrary({ ...withoutFilters(), list: undefined })}>{plural(arrived.length, 'new session')}</Go>
        ) : (
          <>
            A new session began: <Go to={toSession(first.id)}>{titleOf(first)}</Go>
          </>
        )}
      </span>
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  )
}

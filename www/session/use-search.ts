import { useEffect, useState } from 'preact/hooks'
import type { Library, SearchHit, Session } from 'sidetrace'
import { messageOf } from '../lib/format.js'

const MOST_HITS = 10_000
const REDRAW_MS = 100
/** The least pause between two searches of a session that keeps growing. */
const REST_MS = 500

interface Search {
  hits: readonly SearchHit[]
  state: 'running' | 'stopped' | 'full' | 'done'
  error?: string
}

/** Searches a session, and again whenever it has changed. The old hits stay until the new ones are all there. */
export function useSearch(library: Library, session: Session, text: string): Search & { stop: () => void } {
  const [search, setSearch] = useState<Search>({ hits: [], state: 'running' })
  // Searches take turns rather than cancel each other, or one of a busy session would never end.
  const [searches] = useState(() => ({ turn: Promise.resolve(), stopper: new AbortController(), isFirst: true }))
  const { signal } = searches.stopper

  const run = async (isShownAsItGoes: boolean): Promise<Search> => {
    const hits: SearchHit[] = []
    const timer = setInterval(() => isShownAsItGoes && setSearch({ hits: [...hits], state: 'running' }), REDRAW_MS)
    try {
      for await (const hit of library.search(session.id, text, { signal })) {
        if (hits.push(hit) === MOST_HITS) return { hits, state: 'full' }
      }
      return { hits, state: 'done' }
    } catch (error) {
      return { hits, state: 'stopped', error: signal.aborted ? undefined : messageOf(error) }
    } finally {
      clearInterval(timer)
    }
  }

  useEffect(() => () => searches.stopper.abort(), [])
  useEffect(() => {
    let isWanted = true
    searches.turn = searches.turn.then(async () => {
      const { isFirst } = searches
      if (!isWanted || (signal.aborted && !isFirst)) return
      searches.isFirst = false
      setSearch(await run(isFirst))
      await new Promise((resolve) => setTimeout(resolve, REST_MS))
    })
    return () => {
      isWanted = false
    }
  }, [session])
  return { ...search, stop: () => searches.stopper.abort() }
}

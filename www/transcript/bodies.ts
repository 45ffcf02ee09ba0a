import { useEffect, useState } from 'preact/hooks'
import { type RowBody, SidetraceError, type Transcript } from 'sidetrace'
import { messageOf } from '../lib/format.js'
import { logs } from '../state/logs.js'

/** Enough that scrolling back a few screens reads nothing again. */
const MOST_KEPT = 200
/** A row that is scrolled past within this time is never read. */
const SETTLE_MS = 30

/** The bodies that were read last. It outlasts a transcript, which is replaced whenever a live file grows. */
export type BodyCache = Map<string, RowBody>

/** Reads a row's body from its file while `isWanted`. */
export function useBody(transcript: Transcript | undefined, index: number, cache: BodyCache, isWanted: boolean) {
  const row = transcript?.rows[index]
  // A call's body changes when its result arrives.
  const key = `${row?.id} ${row?.durationMs}`
  const [outcome, setOutcome] = useState<{ body?: RowBody; error?: string }>({})
  useEffect(() => {
    if (!transcript || !isWanted) return
    const kept = cache.get(key)
    if (kept) return setOutcome({ body: kept })
    let isCurrent = true
    const read = async () => {
      try {
        const body = await transcript.read(index)
        cache.set(key, body)
        for (const [oldest] of cache) if (cache.size <= MOST_KEPT || !cache.delete(oldest)) break
        if (isCurrent) setOutcome({ body })
      } catch (error) {
        if (isCurrent) setOutcome({ error: readFailure(error) })
      }
    }
    const timer = setTimeout(read, SETTLE_MS)
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [transcript, key, isWanted])
  return { body: cache.get(key) ?? outcome.body, error: outcome.error }
}

export function readFailure(error: unknown): string {
  const isChanged = error instanceof SidetraceError && error.code === 'file-changed'
  if (!isChanged) return messageOf(error)
  return logs.get().origin === 'served'
    ? 'The log could not be fetched. Is “sidetrace serve” still running, and is the file still there?'
    : 'The file has changed on disk and cannot be reopened. Open its folder again.'
}

import { useEffect, useState } from 'preact/hooks'
import type { Library, Transcript } from 'sidetrace'
import { readFailure } from './bodies.js'

/** An agent that the arrow keys pass within this time is never read. */
const SETTLE_MS = 40

export interface Reading {
  transcript?: Transcript
  error?: string
}

/** Reads one agent's transcript, and again whenever `version` changes. A null `version` reads nothing. */
export function useTranscript(library: Library, sessionId: string, agentId: string, version: unknown): Reading {
  const [reading, setReading] = useState<Reading>({})
  // The old rows stay in view while those of a file that has grown are read. Reads take turns rather than cancel
  // each other, or a large file that grows all the time would never be shown.
  const [reads] = useState(() => ({
    turn: new Promise((resolve) => setTimeout(resolve, SETTLE_MS)),
    stopper: new AbortController(),
  }))
  useEffect(() => () => reads.stopper.abort(), [])
  useEffect(() => {
    const { signal } = reads.stopper
    let isWanted = version !== null
    reads.turn = reads.turn.then(async () => {
      try {
        if (isWanted) setReading({ transcript: await library.transcript(sessionId, agentId, { signal }) })
      } catch (cause) {
        if (!signal.aborted) setReading((old) => ({ ...old, error: readFailure(cause) }))
      }
    })
    return () => {
      isWanted = false
    }
  }, [version])
  return reading
}

import type { LibraryView, SessionSummary } from 'sidetrace'

/** Few enough to be worked out within a frame or two. */
const SESSIONS_AT_ONCE = 10
const SLICE_MS = 30

/** An overview works out each of its sessions, which the library then remembers. In slices, that leaves the page alive. */
export async function warmUp(library: LibraryView, sessions: readonly SessionSummary[], signal: AbortSignal) {
  let sliceEnd = performance.now() + SLICE_MS
  for (let at = 0; at < sessions.length && !signal.aborted; at += SESSIONS_AT_ONCE) {
    library.overview({ sessionIds: sessions.slice(at, at + SESSIONS_AT_ONCE).map(({ id }) => id) })
    if (performance.now() > sliceEnd) {
      await new Promise((resume) => setTimeout(resume))
      sliceEnd = performance.now() + SLICE_MS
    }
  }
}

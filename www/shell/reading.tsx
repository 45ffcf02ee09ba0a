import { bytes, count, plural } from '../lib/format.js'
import { closeLogs, progress } from '../state/logs.js'
import { useStore } from '../state/store.js'

export function Reading() {
  const now = useStore(progress)
  const isCounted = now !== null && !now.isListing
  return (
    <div class="reading">
      {isCounted ? (
        <progress aria-label="Reading" value={now.filesRead} max={now.filesTotal || 1} />
      ) : (
        <progress aria-label="Reading" />
      )}
      <span class="muted">
        {isCounted
          ? `${count(now.filesRead)} of ${plural(now.filesTotal, 'file')}, ${bytes(now.bytesRead)}`
          : `Looking for logs: ${count(now?.filesTotal ?? 0)} found`}
      </span>
      <button type="button" onClick={closeLogs}>
        Cancel
      </button>
    </div>
  )
}

/** Shown until there is a session to look at. */
export function ReadingScreen() {
  return (
    <div class="reading-screen">
      <h1>Reading logs</h1>
      <Reading />
    </div>
  )
}

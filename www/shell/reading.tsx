import { bytes, count, plural } from '../lib/format.js'
import { progress } from '../state/logs.js'
import { cancelReading } from '../state/opening.js'
import { useStore } from '../state/store.js'

export function Reading() {
  const now = useStore(progress)
  return (
    <div class="reading">
      {/* Never indeterminate: that animation repaints the page on every frame and slows the reading. */}
      <progress aria-label="Reading" value={now?.bytesRead ?? 0} max={now?.bytesTotal || 1} />
      <span class="muted">
        {now?.filesTotal
          ? `${count(now.filesRead)} of ${plural(now.filesTotal, 'file')}${now.isListing ? ' so far' : ''}, ${bytes(now.bytesRead)}`
          : 'Looking for logs'}
      </span>
      <button type="button" onClick={cancelReading}>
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

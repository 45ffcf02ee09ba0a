/** The messages at the top of the page. */

import { dateAndClock } from '../lib/format.js'
import { dialog } from '../state/dialog.js'
import { needsPassphrase } from '../state/keeping.js'
import { logs, notice } from '../state/logs.js'
import { dismissFailure, failure } from '../state/opening.js'
import { useStore } from '../state/store.js'
import { IconButton } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'
import { Arrivals } from './arrivals.js'
import { EXPOSED, update } from './keep.js'

export function Notices() {
  const message = useStore(notice)
  const failed = useStore(failure)
  const { library, source, kept, origin, isLoading, isTextHidden, watchError } = useStore(logs)
  const isExposed = useStore(needsPassphrase) && kept !== null
  const trouble = isExposed ? EXPOSED : kept?.error?.message
  return (
    <>
      {failed && library && (
        <div class="notice notice-error" role="alert">
          <Icon name="error" tone="error" />
          <span>
            <Failure /> What was open is as it was.
          </span>
          <IconButton icon="close" label="Dismiss" onClick={dismissFailure} />
        </div>
      )}
      {trouble && (
        <div class="notice notice-error" role="alert">
          <Icon name="error" tone="error" />
          <span>{trouble}</span>
          <button type="button" class="link" onClick={() => dialog.set('keep')}>
            Details
          </button>
        </div>
      )}
      {origin === 'kept' &&
        kept?.stored &&
        !isExposed &&
        !isLoading &&
        source &&
        !source.summaries.some(({ hasTranscripts }) => hasTranscripts) && (
          <div class="notice notice-quiet">
            <Icon name="kept" />
            <span>
              Kept on this device, as of {dateAndClock(kept.stored.updatedAt)}. Update it, or drop the folder again, for
              new sessions and for transcripts.
            </span>
            <button type="button" onClick={update}>
              <Icon name="refresh" /> Update
            </button>
          </div>
        )}
      {watchError && (
        <div class="notice notice-error" role="alert">
          <Icon name="error" tone="error" />
          <span>
            These figures are no longer updated. {!isTextHidden && watchError.message}{' '}
            {origin === 'served' && (
              <>
                Is <code>sidetrace serve</code> still running?{' '}
              </>
            )}
            Follow keeps trying.
          </span>
        </div>
      )}
      <Arrivals />
      {message && (
        <div class="notice" role="alert">
          <Icon name="info" />
          <span>{message}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => notice.set(null)} />
        </div>
      )}
    </>
  )
}

/** Why the last read came to nothing. */
export function Failure() {
  const failed = useStore(failure)
  const { isTextHidden } = useStore(logs)
  return (
    <>
      {isTextHidden ? 'That could not be read. Switch off “Hide text” to see why.' : failed?.message}{' '}
      {failed?.follow && (
        <button type="button" class="link" onClick={failed.follow}>
          Follow this folder and wait for logs.
        </button>
      )}
    </>
  )
}

/** The open logs, as the screens see them. `opening.ts` fills and empties it. */

import {
  type Keeping,
  type Library,
  type Progress,
  type Report,
  type Session,
  type SessionSummary,
  SidetraceError,
} from 'sidetrace'
import { messageOf } from '../lib/format.js'
import { dialog } from './dialog.js'
import { withSendersSettings } from './page.js'
import { preferences } from './preferences.js'
import { libraryWithoutText } from './privacy.js'
import { hideTextInAddress, wasTextHidden } from './route.js'
import { Store } from './store.js'

export interface Logs {
  /** What the screens ask. While text is hidden its answers have none. */
  library: Library | null
  /** The same with its text, for what is not drawn: filtering, saving and settings. */
  source: Library | null
  summaries: readonly SessionSummary[]
  /** Null until everything has been read. */
  report: Omit<Report, 'sessions'> | null
  kept: Keeping | null
  isLoading: boolean
  isFollowing: boolean
  /** Why following fails for now. */
  watchError: SidetraceError | null
  /** Logs that are `shared` came inside this page, and those that are `served` from `sidetrace serve PATH`. */
  origin: 'files' | 'demo' | 'shared' | 'served' | 'kept'
  isTextHidden: boolean
}

const CLOSED = {
  library: null,
  source: null,
  summaries: [],
  report: null,
  kept: null,
  isFollowing: false,
  watchError: null,
}
/** Sessions can arrive by the thousand and each redraw sums them all, so the pause between redraws grows with them. */
const REDRAW_MS = 200
const REDRAW_MS_PER_SESSION = 0.1
/** While loading, the newest sessions are already on top, and each redraw holds up the rest. */
const LOADING_REDRAW_MS_PER_SESSION = 5

export const logs = new Store<Logs>({ ...CLOSED, isLoading: false, origin: 'files', isTextHidden: wasTextHidden })
export const progress = new Store<Progress | null>(null)
/** A passing message at the top of the page. */
export const notice = new Store<string | null>(null)

let stopFollowing: (() => void) | undefined
let redrawTimer: ReturnType<typeof setTimeout> | undefined
/** The settings that the open library works with, as JSON. */
let appliedSettings = '{}'

preferences.subscribe(() => {
  const { source } = logs.get()
  if (source && applySettings(source)) refresh()
})

/** Closes the open library, and shows this one, if any, in its place. */
export function show(source: Library | null, origin: Logs['origin'] = 'files'): void {
  stopFollowing?.()
  stopFollowing = undefined
  logs.get().source?.close()
  notice.set(null)
  dialog.set(null)
  logs.patch({ ...CLOSED, source, origin })
  if (!source) return
  // A kept library was opened with the settings, so as not to work everything out twice.
  appliedSettings = JSON.stringify(origin === 'kept' ? preferences.get().settings : {})
  applySettings(source)
  source.subscribe(() => {
    const { summaries, isLoading } = logs.get()
    const pace = isLoading ? LOADING_REDRAW_MS_PER_SESSION : REDRAW_MS_PER_SESSION
    if (summaries.length === 0) refresh()
    else redrawTimer ??= setTimeout(refresh, REDRAW_MS + summaries.length * pace)
  })
  refresh()
}

/** Takes the sessions from the library as they are now. */
export function refresh(): void {
  clearTimeout(redrawTimer)
  redrawTimer = undefined
  const { source, isTextHidden, isLoading, summaries: before } = logs.get()
  if (!source) return
  const library = isTextHidden ? libraryWithoutText(source) : source
  try {
    const now = library.summaries
    // The same list finds what was worked out for it before.
    const summaries = now.length === before.length && now.every((summary, at) => summary === before[at]) ? before : now
    logs.patch({
      library,
      summaries,
      kept: source.kept,
      watchError: source.watchError,
      report: isLoading ? null : library.totals(),
    })
  } catch (error) {
    // A library closes itself when it runs out of memory, and when its first read is cancelled.
    if (!(error instanceof SidetraceError)) throw error
    show(null)
    if (error.code !== 'closed') notice.set(error.message)
  }
}

export function setFollowing(isFollowing: boolean): void {
  const { source } = logs.get()
  if (!source) return
  const obstacle = isFollowing && whyNotFollowed(source)
  if (obstacle) {
    notice.set(obstacle)
    return
  }
  stopFollowing?.()
  stopFollowing = isFollowing ? source.watch() : undefined
  logs.patch({ isFollowing })
}

/** Keeps the sessions as they are, though Follow stays on. Returns a function that lets them move again. */
export function holdStill(): () => void {
  const goOn = logs.get().source?.pauseWatching()
  refresh()
  return () => goOn?.()
}

export function setTextHidden(isTextHidden: boolean): void {
  hideTextInAddress(isTextHidden)
  // It may name a file.
  notice.set(null)
  logs.patch({ isTextHidden })
  refresh()
}

/** A sentence for the user, or null if the session's transcripts can be read. */
export function whyNoTranscripts({ id }: Pick<Session, 'id'>): string | null {
  const { isTextHidden, summaries } = logs.get()
  const summary = summaries.find((summary) => summary.id === id)
  if (isTextHidden) return 'Transcripts are not shown while text is hidden.'
  if (summary?.hasTranscripts) return null
  if (summary?.isKeptOnly) return 'The logs of this session are gone. Its figures were kept, but not its transcripts.'
  if (summary?.isNotOpened) return 'Transcripts are not kept. Update the library to read them from the logs.'
  return 'A saved report holds no transcripts. Add its logs to read and search them.'
}

/** Returns whether they differ from those that it had. */
function applySettings(source: Library): boolean {
  const own = preferences.get().settings
  const settings = logs.get().origin === 'shared' ? withSendersSettings(own) : own
  if (JSON.stringify(settings) === appliedSettings) return false
  try {
    source.configure(settings)
  } catch (error) {
    notice.set(`Your saved settings were not applied: ${messageOf(error)}`)
  }
  appliedSettings = JSON.stringify(settings)
  return true
}

function whyNotFollowed({ summaries, canWatch }: Library): string | null {
  if (logs.get().origin === 'kept')
    return canWatch ? null : 'To follow a kept library, first update it from its folder.'
  const isReport = summaries.length > 0 && summaries.every(({ isSaved }) => isSaved)
  if (isReport) return 'A saved report does not change. Drop the logs to follow them.'
  if (canWatch) return null
  return (
    'These logs cannot be followed: the browser cannot reopen files that came from the file dialog, a zip or the ' +
    'demo. Drop the folder itself on the page instead.'
  )
}

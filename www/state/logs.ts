/** The open logs: reading them, following them and closing them. */

import { type Input, type Library, open, type Progress, type Report, type Session, SidetraceError } from 'sidetrace'
import { demo } from 'sidetrace-demo'
import { messageOf } from '../lib/format.js'
import { dialog } from './dialog.js'
import { preferences } from './preferences.js'
import { sessionsWithoutText } from './privacy.js'
import { hideTextInAddress, navigate, route, wasTextHidden } from './route.js'
import { Store } from './store.js'

export interface Logs {
  library: Library | null
  /** What to draw: without text while it is hidden. */
  sessions: readonly Session[]
  /** Null until everything has been read. */
  report: Omit<Report, 'sessions'> | null
  isLoading: boolean
  isFollowing: boolean
  /** Logs that are `shared` came inside this page, so there are no files behind them. */
  origin: 'files' | 'demo' | 'shared'
  isTextHidden: boolean
  /** Why the last attempt to open something came to nothing. */
  error: string | null
}

const CLOSED = { library: null, sessions: [], report: null, isLoading: false, isFollowing: false }
/** Sessions can arrive by the thousand and each redraw sums them all, so the pause between redraws grows with them. */
const REDRAW_MS = 200
const REDRAW_MS_PER_SESSION = 0.1
/** While loading, the newest sessions are already on top, and each redraw holds up the rest. */
const LOADING_REDRAW_MS_PER_SESSION = 5

export const logs = new Store<Logs>({ ...CLOSED, origin: 'files', isTextHidden: wasTextHidden, error: null })
export const progress = new Store<Progress | null>(null)
/** A passing message at the top of the page. */
export const notice = new Store<string | null>(null)

let reading: AbortController | undefined
let stopFollowing: (() => void) | undefined
let redrawTimer: ReturnType<typeof setTimeout> | undefined

/** In a drop handler, call it before any `await`. */
export function openLogs(input: Input): void {
  // After a reload the hash still names a place, and the same folder leads back to it.
  const isReturn = logs.get().library === null && !route.get().demo
  if (!isReturn) navigate({}, { isAfresh: true })
  void read(input, 'files')
}

export function openDemo(): void {
  const { files, sessionId } = demo()
  if (!route.get().demo) navigate({ demo: '1', session: sessionId })
  const inFolder = Object.entries(files).map(([path, text]) => new File([text], `demo/${path}`))
  void read(inFolder, 'demo')
}

export function openShared(report: string): void {
  void read(new File([report], 'report.json'), 'shared')
}

/** Also cancels a read that is under way. */
export function closeLogs(): void {
  release(null)
  navigate({}, { isAfresh: true })
}

export function setFollowing(isFollowing: boolean): void {
  const { library } = logs.get()
  if (!library) return
  if (isFollowing && !library.canWatch) {
    notice.set(
      'These logs cannot be followed: the browser cannot reopen files that came from the file dialog, a zip, a saved ' +
        'report or the demo. Drop the folder itself on the page instead.',
    )
    return
  }
  stopFollowing?.()
  stopFollowing = isFollowing ? library.watch() : undefined
  logs.patch({ isFollowing })
}

export function setTextHidden(isTextHidden: boolean): void {
  hideTextInAddress(isTextHidden)
  logs.patch({ isTextHidden })
  refresh()
}

/** A sentence for the user, or null if the session's transcripts can be read. */
export function whyNoTranscripts(session: Session): string | null {
  const { isTextHidden, origin } = logs.get()
  if (isTextHidden) return 'Transcripts are not shown while text is hidden.'
  const hasFiles = origin !== 'shared' && session.agents.some(({ files }) => files.length > 0)
  return hasFiles ? null : 'A saved report holds no transcripts. Add its logs to read and search them.'
}

/** Takes the sessions from the library as they are now. */
export function refresh(): void {
  clearTimeout(redrawTimer)
  redrawTimer = undefined
  const { library, isTextHidden, isLoading } = logs.get()
  if (!library) return
  const sessions = isTextHidden ? sessionsWithoutText(library) : library.sessions
  logs.patch({ sessions, report: isLoading ? null : library.report() })
}

async function read(input: Input, origin: Logs['origin']): Promise<void> {
  release(null)
  reading = new AbortController()
  const { signal } = reading
  logs.patch({ isLoading: true, origin })
  try {
    const library = await open(input, { signal, onProgress: (value) => signal.aborted || progress.set(value) })
    signal.throwIfAborted()
    applyStoredSettings(library)
    library.subscribe(() => {
      const shown = logs.get().sessions.length
      const pace = logs.get().isLoading ? LOADING_REDRAW_MS_PER_SESSION : REDRAW_MS_PER_SESSION
      if (shown === 0) refresh()
      else redrawTimer ??= setTimeout(refresh, REDRAW_MS + shown * pace)
    })
    logs.patch({ library })
    refresh()
    await library.ready
    signal.throwIfAborted()
    logs.patch({ isLoading: false })
    refresh()
    land(library)
  } catch (error) {
    if (!signal.aborted) release(messageOf(error))
  }
}

function applyStoredSettings(library: Library): void {
  const { settings } = preferences.get()
  try {
    if (Object.keys(settings).length > 0) library.configure(settings)
  } catch (error) {
    if (!(error instanceof SidetraceError)) throw error
    notice.set(`Your saved settings were not applied: ${error.message}`)
  }
}

function land(library: Library): void {
  const [first, second] = library.sessions
  const { session } = route.get()
  if (!first) {
    const { diagnostics } = library.report()
    const causes = diagnostics.slice(0, 4).map(({ path, message }) => (path ? `${path}: ${message}` : message))
    release(causes.join('\n') || 'No sessions were found in these files.')
  } else if (!library.sessions.some(({ id }) => id === session)) {
    if (!second) navigate({ session: first.id }, { replace: true })
    else if (session) navigate({}, { replace: true })
  }
}

function release(error: string | null): void {
  stopFollowing?.()
  stopFollowing = undefined
  reading?.abort()
  logs.get().library?.close()
  progress.set(null)
  notice.set(null)
  dialog.set(null)
  logs.patch({ ...CLOSED, error })
}

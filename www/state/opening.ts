/** Reading logs: opening them, adding to them and closing them. A read that fails leaves what was open as it was. */

import {
  findKept,
  type Input,
  type Library,
  type Options,
  open,
  programs,
  type SessionSummary,
  SidetraceError,
} from 'sidetrace'
import { demo } from 'sidetrace-demo'
import { messageOf, plural, totalTokens } from '../lib/format.js'
import { dialog } from './dialog.js'
import { KEPT_PLACE, keep, needsPassphrase, notePicked, shouldKeep } from './keeping.js'
import { type Logs, logs, notice, progress, refresh, setFollowing, show } from './logs.js'
import { servedLogs, sharedReport } from './page.js'
import { preferences } from './preferences.js'
import { isPickedFolder } from './remembered-folder.js'
import { here, navigate, route, tieToLogs, toSession, visit } from './route.js'
import { Store } from './store.js'

/** Why the last read came to nothing. `follow` is there for a folder that has no logs yet. */
export const failure = new Store<{ message: string; follow?: (() => void) | undefined } | null>(null)
/** Until it is known whether a library is kept here, the start screen would only flash by. */
export const isStarting = new Store(false)

const MOST_CAUSES = 4

const reads = new Set<AbortController>()
/** The latest read that has not replaced the open logs yet. */
let candidate: AbortController | undefined
/** The session that the demo opens on. */
let featuredId: string | undefined

// The demo and its history entries go together: Back from it closes it, and real logs never stand under its address.
route.subscribe((place) => {
  if (!visit.get().isReturn) return
  const { source, origin, isLoading } = logs.get()
  const isDemoOpen = source !== null && origin === 'demo'
  if (Boolean(place.demo) === isDemoOpen) {
    if (source && !isLoading) tieToLogs(idsIn(source))
  } else if (isDemoOpen) show(null)
  else if (source) navigate({}, { replace: true, isAfresh: true })
  else openDemo()
})

/** Opens what the page came with, what its address names, or what was kept. */
export async function openAtStart(): Promise<void> {
  if (sharedReport) return read(new File([sharedReport], 'report.json'), 'shared')
  if (servedLogs) return openServed()
  if (route.get().demo) return openDemo()
  isStarting.set(true)
  // Where storage is switched off, nothing is kept.
  const kept = await findKept(KEPT_PLACE).catch(() => null)
  const isUnasked = reads.size === 0 && !logs.get().source
  if (kept && kept.sessions > 0 && kept.encryption !== 'locked' && isUnasked) void openKept()
  isStarting.set(false)
}

/** In a drop handler, call it before any `await`. */
export function openLogs(input: Input): void {
  void read(input, 'files')
}

export function openDemo(): void {
  const { files, sessionId } = demo()
  featuredId = sessionId
  const inFolder = Object.entries(files).map(([path, text]) => new File([text], `demo/${path}`))
  void read(inFolder, 'demo')
}

export function openServed(): void {
  if (servedLogs) void read(servedLogs, 'served')
}

export async function openKept(): Promise<void> {
  await read([], 'kept')
  // An earlier release kept it where other pages can read it.
  if (logs.get().source?.kept && needsPassphrase.get()) dialog.set('keep')
}

/** Reads more into the open library, or brings it up to date. In a drop handler, call it before any `await`. */
export function addLogs(input: Input): Promise<void> {
  const { source } = logs.get()
  if (!source) return read(input, 'files')
  if (source.kept && needsPassphrase.get()) return Promise.resolve(dialog.set('keep'))
  const before = new Map(source.summaries.map((summary) => [summary.id, summary]))
  const names = folderNames(input)
  return whileReading(async (options) => {
    try {
      await source.add(input, options)
    } catch (error) {
      if (!options.signal.aborted && logs.get().source === source) fail(withWhereabouts(messageOf(error), names))
      return
    }
    await notePicked(source, input)
    const added = source.summaries.filter(({ id }) => !before.has(id))
    notice.set(whatChanged(before, source.summaries))
    // A lone session's screen would give no sign of another.
    if (added[0] && route.get().session && !source.kept) navigate(added[1] ? {} : toSession(added[0].id))
  })
}

export function cancelReading(): void {
  for (const reading of reads) reading.abort()
}

export function closeLogs(): void {
  cancelReading()
  dismissFailure()
  show(null)
  navigate({}, { isAfresh: true })
}

/** Also lets go of an empty folder that could have been followed. */
export function dismissFailure(): void {
  if (failure.get()?.follow) candidate?.abort()
  failure.set(null)
}

export function fail(message: string): void {
  failure.set({ message })
}

function read(input: Input, origin: Logs['origin']): Promise<void> {
  candidate?.abort()
  const names = folderNames(input)
  return whileReading(async (options, reading) => {
    candidate = reading
    let library: Library | undefined
    const isShown = () => logs.get().source === library
    const adopt = () => {
      if (!library || isShown() || options.signal.aborted) return
      candidate = undefined
      replaceOpenLogs(library, origin)
    }
    try {
      const opened = await (origin === 'kept' ? openWithSettings(options) : open(input, options))
      library = opened
      const adoptIfAny = () => candidate === reading && opened.summaries.length > 0 && adopt()
      const stopWaiting = opened.subscribe(adoptIfAny)
      adoptIfAny()
      await opened.ready
      stopWaiting()
      adoptIfAny()
      if (isShown()) return await land(opened, input)
      const follow = () => {
        failure.set(null)
        adopt()
        setFollowing(true)
      }
      const canFollow = opened.canWatch && (names.length > 0 || origin === 'served')
      failure.set({ message: withWhereabouts(causesOf(opened), names), follow: canFollow ? follow : undefined })
      if (!canFollow) opened.close()
    } catch (error) {
      const wasReplaced = error instanceof SidetraceError && error.code === 'closed'
      if (isShown()) show(null)
      if (!options.signal.aborted && !wasReplaced) fail(messageOf(error))
    }
  })
}

/** Shows progress and Cancel for as long as `work` takes. */
async function whileReading(
  work: (options: Options & { signal: AbortSignal }, reading: AbortController) => Promise<void>,
): Promise<void> {
  const reading = new AbortController()
  dismissFailure()
  notice.set(null)
  dialog.set(null)
  reads.add(reading)
  logs.patch({ isLoading: true })
  const finish = () => {
    reads.delete(reading)
    if (reads.size > 0) return
    progress.set(null)
    logs.patch({ isLoading: false })
    refresh()
  }
  // A read that hangs in the browser must not hold up Cancel.
  const cancelled = new Promise((resolve) => reading.signal.addEventListener('abort', resolve))
  const { signal } = reading
  await Promise.race([
    work({ signal, onProgress: (now) => reads.has(reading) && progress.set(now) }, reading),
    cancelled,
  ])
  finish()
}

/** Bad settings must not lock the user out of what was kept. */
async function openWithSettings(options: Options): Promise<Library> {
  try {
    return await open([], { ...options, keep: KEPT_PLACE, settings: preferences.get().settings })
  } catch (error) {
    if (!(error instanceof SidetraceError && error.code === 'bad-settings')) throw error
    fail(`Your saved settings were not applied: ${error.message}`)
    return open([], { ...options, keep: KEPT_PLACE })
  }
}

function replaceOpenLogs(library: Library, origin: Logs['origin']): void {
  // After a reload the hash still names a place, and the same logs lead back to it.
  const isReturn = logs.get().source === null && Boolean(route.get().demo) === (origin === 'demo')
  show(library, origin)
  if (!isReturn) navigate(origin === 'demo' ? { demo: '1', session: featuredId } : {}, { isAfresh: true })
}

async function land(library: Library, input: Input): Promise<void> {
  const ids = idsIn(library)
  tieToLogs(ids)
  const [first, second] = library.summaries
  const { session, a, b } = route.get()
  const { origin } = logs.get()
  if ([a, b].some((id) => id && !ids.includes(id))) navigate(here({ a: undefined, b: undefined }), { replace: true })
  if (!session || !ids.includes(session)) {
    // A kept library opens on its list, where Update is.
    if (first && !second && origin !== 'kept') navigate({ session: first.id }, { replace: true })
    else if (session) navigate({ demo: route.get().demo }, { replace: true })
  }
  if (origin === 'served') setFollowing(true)
  await notePicked(library, input)
  if (origin === 'files' && shouldKeep.get()) await keep()
}

function whatChanged(before: ReadonlyMap<string, SessionSummary>, after: readonly SessionSummary[]): string {
  const sizeOf = ({ usage, agents }: SessionSummary) => totalTokens(usage) + agents
  const pairs = after.flatMap((now) => {
    const old = before.get(now.id)
    return old ? { old, now } : []
  })
  const counts = {
    added: after.length - pairs.length,
    updated: pairs.filter(({ old, now }) => sizeOf(old) !== sizeOf(now)).length,
    removed: before.size - pairs.length,
  }
  const changes = Object.entries(counts).flatMap(([verb, n]) => (n > 0 ? `${plural(n, 'session')} ${verb}` : []))
  const gone = pairs.filter(({ old, now }) => now.isKeptOnly && !old.isKeptOnly).length
  const sentences = [
    changes.length > 0 && `${changes.join(', ')}.`,
    gone > 0 && `The logs of ${plural(gone, 'session')} are gone, and the figures are kept.`,
  ]
  return sentences.filter(Boolean).join(' ') || 'Everything was up to date.'
}

function idsIn(library: Library): string[] {
  return library.summaries.map(({ id }) => id)
}

function causesOf(library: Library): string {
  const { diagnostics } = library.totals()
  const causes = diagnostics.slice(0, MOST_CAUSES).map(({ path, message }) => (path ? `${path}: ${message}` : message))
  return causes.join('\n') || 'No sessions were found in these files.'
}

/** A repository has a folder of the same name as the program's own, with settings and no logs. */
function withWhereabouts(message: string, folders: string[]): string {
  const program = programs.find(({ folder, home }) => home && folders.includes(folder))
  const place = program && `~/${program.folder}/${program.logs}`
  if (!place || message.includes(place)) return message
  return `${message}\nA repository’s own ${program.folder} holds only settings. ${program.name} keeps its logs in ${place}.`
}

function folderNames(input: Input): string[] {
  if (input instanceof DataTransfer) {
    const entries = [...input.items].map((item) => item.webkitGetAsEntry())
    return entries.flatMap((entry) => (entry?.isDirectory ? [entry.name] : []))
  }
  const [first] = [input].flat()
  if (first instanceof File) return first.webkitRelativePath.split('/').slice(0, -1).slice(0, 1)
  return isPickedFolder(first) ? [first.name] : []
}

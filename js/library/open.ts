/** `open` and `parse`: the public face of the engine, the workers and the watcher. */

import { type ExportFormat, type Input, type Library, type Options, SidetraceError } from '../api.js'
import { badInput, capture } from '../input/capture.js'
import { type Context, Loader } from './loader.js'
import type { Report, Session, Settings } from '../model.js'
import type { Platform } from '../workers/platform.js'
import { Pool } from '../workers/pool.js'
import { Searcher } from './search.js'
import { Sessions } from './sessions.js'
import { embedReport } from './share.js'
import { Transcripts } from './transcript.js'
import { decode, type Engine, instantiate, messageOf } from '../wasm/bindings.js'
import { Watcher } from './watch.js'

const FORMATS: readonly ExportFormat[] = ['json', 'html', 'agents-csv', 'skills-csv', 'trace']

/** All that an open library holds. Letting go of it frees the wasm's memory. */
export interface Parts extends Context {
  sessions: Sessions
  transcripts: Transcripts
  searcher: Searcher
  watcher: Watcher
}

export async function parseReport(platform: Platform, input: Input, options: Options = {}): Promise<Report> {
  const library = await openLibrary(platform, input, options)
  try {
    await library.ready
    return library.report()
  } finally {
    library.close()
  }
}

export async function openLibrary(platform: Platform, input: Input, options: Options = {}): Promise<Library> {
  return (await start(platform, input, options, true)).library
}

/** Also gives the CLI the sessions, so that it can print their JSON without making objects of it. */
export async function start(platform: Platform, input: Input, options: Options, wantsObjects: boolean) {
  options.signal?.throwIfAborted()
  const openTops = capture(platform, input)
  const module = await platform.compile()
  const pool = new Pool(platform, module)
  const closer = new AbortController()
  const abort = () => closer.abort(options.signal?.reason)
  options.signal?.addEventListener('abort', abort, { signal: closer.signal })
  closer.signal.addEventListener('abort', pool.stop.bind(pool), { once: true })
  try {
    pool.warm(1)
    const wasm = instantiate(module)
    const engine = new wasm.Engine()
    configure(engine, options.settings ?? {})
    const context: Context = { platform, wasm, engine, pool, tops: await openTops(wasm), signal: closer.signal }
    options.signal?.throwIfAborted()

    const sessions = new Sessions(context, wantsObjects)
    const changed = sessions.changed.bind(sessions)
    const loader = new Loader(context, changed)
    const transcripts = new Transcripts(context, loader)
    const searcher = new Searcher(context, loader)
    const parts = { ...context, sessions, transcripts, searcher, watcher: new Watcher(context, loader, changed) }
    const ready = load(loader, parts, options, closer)
    return { library: createLibrary(parts, ready, closer), sessions }
  } catch (error) {
    closer.abort(error)
    throw error
  }
}

async function load(loader: Loader, parts: Parts, options: Options, closer: AbortController): Promise<void> {
  const { sessions } = parts
  try {
    sessions.setLoading(true)
    await loader.loadAll(options.onProgress)
    sessions.setLoading(false)
    await sessions.settle()
    closer.signal.throwIfAborted()
  } catch (error) {
    closer.abort(error)
    throw closer.signal.reason
  }
}

function configure(engine: Engine, settings: Settings): void {
  try {
    engine.configure(settings)
  } catch (error) {
    throw new SidetraceError('bad-settings', `These settings cannot be used: ${messageOf(error)}.`)
  }
}

function dayNamer(timeZone: string | undefined): (time: number) => string {
  let format: Intl.DateTimeFormat
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' })
  } catch {
    throw badInput(timeZone, 'a time zone such as Europe/Paris')
  }
  return (time) => format.format(time).replace(/(\d+)\/(\d+)\/(\d+)/, '$3-$1-$2')
}

function createLibrary(held: Parts | undefined, ready: Promise<void>, closer: AbortController): Library {
  const canWatch = held?.tops.some((top) => top.nodes.some((node) => node.canReopen)) ?? false
  let lastSessions: readonly Session[] = []
  let watchers = 0
  // Nobody has to await it: a caller may only subscribe, or close early.
  ready.catch(() => {})
  closer.signal.addEventListener('abort', () => {
    held?.watcher.stop()
    held = undefined
  })

  const parts = () => {
    if (!held) throw new SidetraceError('closed', 'The library has been closed.')
    return held
  }
  const subscribe = (listener: () => void) => {
    const own = () => listener()
    parts().sessions.listeners.add(own)
    return () => void held?.sessions.listeners.delete(own)
  }
  /** Rejects as soon as either signal aborts, without waiting for a worker that is in the middle of a file. */
  const until = <T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>) => {
    const either = new AbortController()
    return new Promise<T>((resolve, reject) => {
      for (const source of signal ? [signal, closer.signal] : [closer.signal]) {
        source.throwIfAborted()
        source.addEventListener('abort', () => reject(source.reason), { signal: either.signal })
      }
      work(either.signal).then(resolve, reject)
    }).finally(() => either.abort())
  }

  return {
    get sessions() {
      lastSessions = held?.sessions.list ?? lastSessions
      return lastSessions
    },
    ready,
    canWatch,
    subscribe,

    report: () => parts().sessions.report(),

    watch(listener = () => {}) {
      if (!canWatch) {
        throw new SidetraceError(
          'cannot-watch',
          'These files cannot be opened again. Drop or pick the folder to follow it.',
        )
      }
      const unsubscribe = subscribe(listener)
      let isOn = true
      watchers += 1
      ready.then(
        () => watchers > 0 && held?.watcher.start(),
        () => {},
      )
      return () => {
        unsubscribe()
        if (isOn && --watchers === 0) held?.watcher.stop()
        isOn = false
      }
    },

    configure(settings) {
      configure(parts().engine, settings)
      parts().sessions.settleNow()
    },

    overview: ({ sessionIds, timeZone } = {}) => parts().engine.overview(sessionIds && [...sessionIds], dayNamer(timeZone)),

    transcript: (sessionId, agentId, options) =>
      until(options?.signal, (signal) => parts().transcripts.open(sessionId, agentId, signal)),

    async *search(sessionId, text, options) {
      yield* parts().searcher.inSession(sessionId, text, options?.signal)
    },

    export(format, { sessionIds, includeText = format !== 'html', page } = {}) {
      if (!FORMATS.includes(format)) throw badInput(format, `one of ${FORMATS.join(', ')}`)
      const { engine, platform } = parts()
      const text = decode(
        engine.export(format === 'html' ? 'json' : format, sessionIds && [...sessionIds], includeText),
      )
      return format === 'html' ? embedReport(page ?? platform.page?.(), text) : text
    },

    close: () => closer.abort(new SidetraceError('closed', 'The library has been closed.')),
  }
}

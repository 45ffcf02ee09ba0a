/** The `Library` that a caller holds. Closing it lets go of its parts, which frees the wasm's memory. */

import { type Library, type LibraryView, SidetraceError } from '../api.js'
import { capture } from '../input/capture.js'
import type { Session, SessionSummary, Settings } from '../model.js'
import { messageOf } from '../wasm/bindings.js'
import type { Engine } from '../wasm/engine.js'
import { textOf } from '../wasm/limits.js'
import { addInput } from './add.js'
import { ask, askInPieces, type Write } from './ask.js'
import { exportTo } from './export.js'
import { Keeper } from './keeper.js'
import type { Linker } from './linker.js'
import type { Context, Loader } from './loader.js'
import type { Searcher } from './search.js'
import type { PlatformWithStorage } from './storage.js'
import type { Transcripts } from './transcript.js'
import type { View } from './view.js'
import type { Watcher } from './watch.js'

export interface Parts extends Context {
  platform: PlatformWithStorage
  linker: Linker
  loader: Loader
  transcripts: Transcripts
  searcher: Searcher
  watcher: Watcher
  keeper?: Keeper
}

export function configure(engine: Engine, settings: Settings): void {
  try {
    engine.order({ configure: { settings } })
  } catch (error) {
    throw new SidetraceError('bad-settings', `These settings cannot be used: ${messageOf(error)}.`)
  }
}

/** What the command uses besides the API, so that thousands of summaries need not become objects. */
export interface OwnLibrary extends Library {
  isEmpty(): boolean
  /** Hands over the JSON of `summaries`. */
  writeSummaries(write: Write): void
}

export function createLibrary(held: Parts | undefined, ready: Promise<void>, closer: AbortController): OwnLibrary {
  let lastSessions: readonly Session[] = []
  let canWatch = held !== undefined && isWatchable(held)
  let watchers = 0
  /** The first load, and each `add` and `keep` after it, take turns. The watcher runs between them. */
  let turn = ready.catch(() => {})
  let waiting = 0
  closer.signal.addEventListener('abort', () => {
    void held?.watcher.stop()
    held = undefined
  })

  const parts = () => {
    if (held) return held
    const { reason } = closer.signal
    throw reason?.code === 'too-large' ? reason : closedError()
  }
  const subscribe = (listener: () => void) => {
    const own = () => listener()
    parts().linker.listeners.add(own)
    return () => void held?.linker.listeners.delete(own)
  }
  const resumeWatching = () => {
    if (watchers > 0 && waiting === 0) held?.watcher.start()
  }
  const inTurn = (work: (parts: Parts) => Promise<void>) => {
    waiting += 1
    const done = turn
      .then(() => parts().watcher.pause())
      .then(() => work(parts()))
      .finally(() => {
        waiting -= 1
        resumeWatching()
      })
    turn = done.catch(() => {})
    return done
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
  const figures = (view: (linker: Linker) => View): LibraryView => {
    let lastSummaries: readonly SessionSummary[] = []
    return {
      get summaries() {
        lastSummaries = held ? view(held.linker).summaries : lastSummaries
        return lastSummaries
      },
      session: (id) => view(parts().linker).session(id),
      totals: (options) => view(parts().linker).totals(options),
      overview: (options) => view(parts().linker).overview(options),
      profile: (options) => view(parts().linker).profile(options),
      whatIf: (changes, options) => view(parts().linker).whatIf(changes, options),
      prepare: async (options) => view(parts().linker).prepare(options),
      spend: (options) => view(parts().linker).spend(options),
      limits: (options) => view(parts().linker).limits(options),
      within: (scope) => view(parts().linker).within(scope),
    }
  }
  const withText = figures((linker) => linker.withText)

  return {
    get summaries() {
      return withText.summaries
    },
    get sessions() {
      lastSessions = held?.linker.withText.sessions ?? lastSessions
      return lastSessions
    },
    get canWatch() {
      return canWatch
    },
    get kept() {
      return held?.keeper?.status ?? null
    },
    get watchError() {
      return held?.watcher.error ?? null
    },
    ready,
    session: withText.session,
    totals: withText.totals,
    overview: withText.overview,
    profile: withText.profile,
    whatIf: withText.whatIf,
    prepare: withText.prepare,
    spend: withText.spend,
    limits: withText.limits,
    within: withText.within,
    withoutText: Object.assign(
      figures((linker) => linker.withoutText),
      {
        name: (name: string) => parts().wasm.nameWithoutText(name),
        ids: (ids: readonly string[]) =>
          ask<string[]>(parts().engine, { sharedIds: { ids: [...ids] } }, { hasText: false }),
      },
    ),
    report: () => parts().linker.withText.report(),
    subscribe,
    isEmpty: () => !ask<boolean>(parts().engine, { hasSessions: {} }, { hasText: true }),
    writeSummaries: (write) => askInPieces(parts().engine, { summaries: {} }, { hasText: true }, write),

    watch(listener = () => {}) {
      if (!canWatch) {
        const advice = 'Drop or pick the folder to follow it.'
        throw new SidetraceError('cannot-watch', `These files cannot be opened again. ${advice}`)
      }
      const unsubscribe = subscribe(listener)
      let isOn = true
      watchers += 1
      ready.then(resumeWatching, () => {})
      return () => {
        unsubscribe()
        const isLast = isOn && --watchers === 0
        isOn = false
        if (!isLast || !held) return
        void held.watcher.stop()
        // No agent is live any more, and whoever stopped following expects the sessions to stand still from here.
        if (!held.linker.isLoading) held.linker.settleNow()
      }
    },

    pauseWatching() {
      const { watcher, linker } = parts()
      let isPaused = true
      waiting += 1
      void watcher.pause()
      if (!linker.isLoading) linker.settleNow()
      return () => {
        if (isPaused) waiting -= 1
        isPaused = false
        resumeWatching()
      }
    },

    configure(settings) {
      configure(parts().engine, settings)
      parts().linker.settleNow()
    },

    builtInPrice: (model) => ask(parts().engine, { builtInPrice: { model } }, { hasText: true }),

    async add(input, { onProgress, signal } = {}) {
      const openTops = capture(parts().platform, input)
      await inTurn(async (parts) => {
        const tops = await openTops(parts.wasm)
        // Not `until`, since what was read has to be taken back before this rejects.
        const either = new AbortController()
        for (const source of signal ? [signal, closer.signal] : [closer.signal]) {
          source.throwIfAborted()
          source.addEventListener('abort', () => either.abort(source.reason), { signal: either.signal })
        }
        await addInput(parts, tops, { onProgress, signal: either.signal }).finally(() => either.abort())
        canWatch = isWatchable(parts)
        parts.linker.notify()
        await parts.keeper?.save()
      })
    },

    keep: (place) => inTurn((parts) => startKeeping(parts, place)),

    transcript: (sessionId, agentId, options) =>
      until(options?.signal, (signal) => parts().transcripts.open(sessionId, agentId, signal)),

    async *search(sessionId, text, options) {
      yield* parts().searcher.inSession(sessionId, text, options?.signal)
    },

    async *searchAll(text, { sessionIds, signal } = {}) {
      const chosen = sessionIds && new Set(sessionIds)
      const ids = withText.summaries.flatMap(({ id, hasTranscripts }) =>
        hasTranscripts && chosen?.has(id) !== false ? id : [],
      )
      yield* parts().searcher.inSessions(ids, text, signal)
    },

    export: (format, options) =>
      textOf((write) => exportTo(parts(), write, format, options), 'Choose fewer sessions, or use exportTo.'),

    exportTo: (write, format, options) => exportTo(parts(), write, format, options),

    close: () => closer.abort(closedError()),
  }
}

function closedError(): SidetraceError {
  return new SidetraceError('closed', 'The library has been closed.')
}

function isWatchable({ tops }: Parts): boolean {
  return tops.some(({ nodes }) => nodes.some((node) => node.canReopen))
}

/** On a library that is kept already, it tries again to store what could not be. */
async function startKeeping(parts: Parts, place: string): Promise<void> {
  const { linker, loader } = parts
  if (parts.keeper?.status && parts.keeper.place !== place) {
    throw new SidetraceError('bad-input', `The library is kept in ${parts.keeper.place} already.`)
  }
  if (!parts.keeper?.status) {
    const keeper = new Keeper(parts, linker, place)
    await linker.whileLoading(async () => {
      try {
        await keeper.restore()
        await keeper.restoreHistory()
      } catch (error) {
        keeper.stop()
        throw error
      }
      await loader.read()
      loader.noteRoots(parts.tops)
    })
    parts.keeper = keeper
  }
  await parts.keeper.save()
  if (parts.keeper.status?.error) throw parts.keeper.status.error
}

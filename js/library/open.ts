/** `open` and `parse`: puts the parts of a library together, and starts them. */

import type { Input, Options } from '../api.js'
import { capture } from '../input/capture.js'
import type { Folder, Group } from '../input/walk.js'
import type { Report } from '../model.js'
import { instantiate } from '../wasm/bindings.js'
import { Engine } from '../wasm/engine.js'
import { Pool } from '../workers/pool.js'
import { Keeper, type Use } from './keeper.js'
import { configure, createLibrary, type OwnLibrary, type Parts } from './library.js'
import { Linker } from './linker.js'
import { type Context, Loader } from './loader.js'
import { type Only, readOnly } from './only.js'
import { Searcher } from './search.js'
import type { PlatformWithStorage } from './storage.js'
import { Transcripts } from './transcript.js'
import { Watcher } from './watch.js'

export interface OpenOptions extends Options {
  use?: Use
  /** Only some sessions will be asked about, so the other logs need not be read. */
  only?: Only
}

export async function parseReport(platform: PlatformWithStorage, input: Input, options: Options = {}): Promise<Report> {
  const library = await openLibrary(platform, input, { ...options, use: 'once' })
  try {
    await library.ready
    if (library.kept?.error) throw library.kept.error
    return library.report()
  } finally {
    library.close()
  }
}

export async function openLibrary(
  platform: PlatformWithStorage,
  input: Input,
  options: OpenOptions = {},
): Promise<OwnLibrary> {
  options.signal?.throwIfAborted()
  const openTops = capture(platform, input)
  const compiled = await platform.compile()
  const pool = new Pool(platform, compiled)
  const closer = new AbortController()
  const abort = () => closer.abort(options.signal?.reason)
  options.signal?.addEventListener('abort', abort, { signal: closer.signal })
  closer.signal.addEventListener('abort', pool.stop.bind(pool), { once: true })
  try {
    // A kept library may have nothing to read.
    if (options.keep === undefined) pool.warm(1)
    const wasm = instantiate(compiled)
    const engine = new Engine(wasm, (error) => closer.abort(error))
    // After the keeper, which takes what is not stored yet.
    closer.signal.addEventListener('abort', () => queueMicrotask(() => engine.free()), { once: true })
    configure(engine, options.settings ?? {})
    if (!options.use) engine.order({ stayOpen: {} })
    const context: Context = { platform, wasm, engine, pool, tops: await openTops(wasm), signal: closer.signal }
    options.signal?.throwIfAborted()

    const parts = assemble(context, platform, options.use)
    // The addon lists on other threads, which it can do while a kept library is restored on this one.
    const handOver = (folder: Folder) => parts.loader.direct.list(folder, options.only !== undefined)
    const surveyed = options.use && parts.loader.walker.survey(parts.tops, true, handOver)
    surveyed?.catch(() => {})
    if (options.keep !== undefined) {
      parts.keeper = new Keeper(parts, parts.linker, options.keep, options.use)
      await parts.keeper.restore()
    }
    return createLibrary(parts, load(parts, surveyed, options, closer), closer)
  } catch (error) {
    closer.abort(error)
    throw error
  }
}

function assemble(context: Context, platform: PlatformWithStorage, use: Use | undefined): Parts {
  const linker = new Linker(context, use === undefined)
  const changed = linker.changed.bind(linker)
  const loader = new Loader(context, changed)
  const [transcripts, searcher] = [new Transcripts(context, loader), new Searcher(context, loader)]
  return { ...context, platform, linker, loader, transcripts, searcher, watcher: new Watcher(context, loader, changed) }
}

async function load(
  parts: Parts,
  surveyed: Promise<Group[]> | undefined,
  { onProgress, use, only }: OpenOptions,
  closer: AbortController,
): Promise<void> {
  const { linker, loader, keeper, tops, signal } = parts
  try {
    await linker.whileLoading(async () => {
      // It is read while the input is listed, and awaited when that has been.
      const history = use === 'list' ? undefined : keeper?.restoreHistory()
      history?.catch(() => {})
      onProgress?.({ isListing: true, filesRead: 0, filesTotal: 0, bytesRead: 0, bytesTotal: 0 })
      const groups = await (surveyed ?? loader.walker.survey(tops, true))
      signal.throwIfAborted()
      loader.direct.open()
      if (only) return readOnly(parts, groups, only, { onProgress, signal })
      for (const [key, files] of await loader.load(groups, { onProgress, signal })) loader.groups.set(key, files)
      loader.noteRoots(tops)
      await history
      await loader.read()
    })
    if (keeper?.needsHistory) await linker.whileLoading(() => keeper.restoreHistory().then(() => loader.read()))
    await keeper?.save()
    signal.throwIfAborted()
  } catch (error) {
    closer.abort(error)
    throw signal.reason
  }
}

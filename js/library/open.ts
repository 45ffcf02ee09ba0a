/** `open` and `parse`: puts the parts of a library together, and starts them. */

import type { Input, Library, Options } from '../api.js'
import { capture } from '../input/capture.js'
import type { Report } from '../model.js'
import { instantiate } from '../wasm/bindings.js'
import { guardedEngine } from '../wasm/limits.js'
import { Pool } from '../workers/pool.js'
import { Keeper, type Use } from './keeper.js'
import { configure, createLibrary, type Parts } from './library.js'
import { Linker } from './linker.js'
import { type Context, Loader } from './loader.js'
import { Searcher } from './search.js'
import type { PlatformWithStorage } from './storage.js'
import { Transcripts } from './transcript.js'
import { Watcher } from './watch.js'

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
  options: Options & { use?: Use } = {},
): Promise<Library> {
  options.signal?.throwIfAborted()
  const openTops = capture(platform, input)
  const module = await platform.compile()
  const pool = new Pool(platform, module)
  const closer = new AbortController()
  const abort = () => closer.abort(options.signal?.reason)
  options.signal?.addEventListener('abort', abort, { signal: closer.signal })
  closer.signal.addEventListener('abort', pool.stop.bind(pool), { once: true })
  try {
    // A kept library may have nothing to read.
    if (options.keep === undefined) pool.warm(1)
    const wasm = instantiate(module)
    const engine = guardedEngine(wasm, (error) => closer.abort(error))
    configure(engine, options.settings ?? {})
    const context: Context = { platform, wasm, engine, pool, tops: await openTops(wasm), signal: closer.signal }
    options.signal?.throwIfAborted()

    const parts = assemble(context, platform)
    if (options.keep !== undefined) {
      parts.keeper = parts.loader.cache = new Keeper(parts, parts.linker, options.keep, options.use)
      await parts.keeper.restore()
    }
    return createLibrary(parts, load(parts, options, closer), closer)
  } catch (error) {
    closer.abort(error)
    throw error
  }
}

function assemble(context: Context, platform: PlatformWithStorage): Parts {
  const linker = new Linker(context)
  const changed = linker.changed.bind(linker)
  const loader = new Loader(context, changed)
  const [transcripts, searcher] = [new Transcripts(context, loader), new Searcher(context, loader)]
  return { ...context, platform, linker, loader, transcripts, searcher, watcher: new Watcher(context, loader, changed) }
}

async function load(parts: Parts, { onProgress }: Options, closer: AbortController): Promise<void> {
  const { engine, linker, loader, keeper, tops, signal } = parts
  try {
    await linker.whileLoading(async () => {
      // They are restored while the input is listed, and awaited when it has been.
      if (keeper && !keeper.canSkipDigests) keeper.restoreDigests().catch(() => {})
      onProgress?.({ isListing: true, filesRead: 0, filesTotal: 0, bytesRead: 0, bytesTotal: 0 })
      const loaded = await loader.load(await loader.walker.survey(tops), { onProgress, signal })
      for (const [key, files] of loaded) loader.groups.set(key, files)
      if (tops.length > 0) engine.noteInput()
    })
    await keeper?.save()
    signal.throwIfAborted()
  } catch (error) {
    closer.abort(error)
    throw signal.reason
  }
}

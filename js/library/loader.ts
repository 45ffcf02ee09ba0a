/** Tells the engine which files there are, and waits until it has linked those that are new to it. */

import type { Progress } from '../api.js'
import type { Top } from '../input/capture.js'
import { type Group, type LogFile, modified, openFile, snapshotIn, Walker } from '../input/walk.js'
import type { Wasm } from '../wasm/bindings.js'
import type { OpenFile } from '../wasm/boundary.js'
import type { Engine } from '../wasm/engine.js'
import type { Platform } from '../workers/platform.js'
import type { Pool } from '../workers/pool.js'
import { DirectFolders } from './direct.js'
import { Meter } from './meter.js'
import { Reader } from './reader.js'

/** Groups are handed to the engine several at a time, but a slow listing does not hold up the first. */
const FILES_AT_ONCE = 256
const GATHER_MS = 5

/** What the parts of an open library share. */
export interface Context {
  platform: Platform
  wasm: Wasm
  engine: Engine
  pool: Pool
  tops: Top[]
  /** Aborted when the library closes. */
  signal: AbortSignal
}

export interface LoadOptions {
  onProgress?: ((progress: Progress) => void) | undefined
  signal: AbortSignal
}

/** The files of a group, opened, under its key. */
export type OpenGroup = [key: string, files: LogFile[]]

export class Loader {
  readonly walker: Walker
  readonly direct: DirectFolders
  /** Every file that is open, by its path and by its group. */
  readonly files = new Map<string, LogFile>()
  readonly groups = new Map<string, LogFile[]>()
  /** Folders that could not be listed. */
  readonly unlisted = new Set<string>()
  readonly #context: Context
  readonly #reader: Reader
  readonly #onChange: () => void

  constructor(context: Context, onChange: () => void) {
    const { wasm, platform, signal } = context
    this.#context = context
    this.#onChange = onChange
    this.direct = new DirectFolders(context)
    this.#reader = new Reader(context, (path) => this.file(path), onChange)
    this.walker = new Walker(wasm, platform.pause, signal, (path, failure) => this.noteFolder(path, failure))
  }

  file(path: string): LogFile | undefined {
    return this.files.get(path) ?? this.direct.file(path)
  }

  noteFolder(path: string, reason: string | undefined): void {
    if ((reason !== undefined) === this.unlisted.has(path)) return
    if (!this.unlisted.delete(path)) this.unlisted.add(path)
    this.#context.engine.order({ noteFolder: { path, reason } })
    this.#onChange()
  }

  /** Reads those files of some groups that the engine does not have as they are, newest first. Gives each group's files. */
  async load(groups: readonly Group[], { onProgress, signal }: LoadOptions): Promise<Map<string, LogFile[]>> {
    const [{ pool }, reader] = [this.#context, this.#reader]
    const meter = new Meter(pool, (progress) => signal.aborted || onProgress?.(progress))
    const leads = groups.flatMap((group) => group.files)
    const loaded = new Map<string, LogFile[]>()
    const gathered = new Gathering((ready) => signal.aborted || this.#start(ready, meter))
    if (groups.length === 0) meter.endListing()
    await this.direct.read(meter, groups.length === 0)
    Object.assign(reader, { signal, isListing: true, onRead: meter.count.bind(meter) })
    try {
      await this.walker.each(
        leads.filter((file) => !file.state),
        openFile,
      )
      meter.expect(leads)
      const dated = groups.map((group) => ({ group, time: modified(group.files) })).sort((a, b) => b.time - a.time)
      const take = (group: Group, files: LogFile[]) => {
        signal.throwIfAborted()
        meter.expect(files.slice(group.files.length))
        loaded.set(group.key, files)
        gathered.add([group.key, files])
      }
      const expand = ({ group }: { group: Group }) =>
        group.folders.length === 0
          ? void take(group, group.files)
          : this.walker.expand(group).then((files) => take(group, files))
      await this.walker.each(dated, expand, 4)
      meter.endListing()
    } finally {
      gathered.flush()
      reader.isListing = false
      await reader.finish()
      Object.assign(reader, { signal: this.#context.signal, onRead: () => {} })
      pool.onProgress = () => {}
    }
    meter.finish()
    // Last, since a short load reports its progress only now, and that may be what cancels it.
    signal.throwIfAborted()
    return loaded
  }

  #start(groups: readonly OpenGroup[], meter: Meter): void {
    this.open(groups)
    const toRead = new Set(this.#reader.start().flatMap((job) => job.files.map(({ path }) => path)))
    meter.count(groups.flatMap(([, files]) => files.filter(({ path }) => !toRead.has(path))))
  }

  /** `read` then reads those that have changed. */
  open(groups: readonly OpenGroup[]): void {
    const opened: OpenFile[] = []
    for (const [group, files] of groups) {
      for (const file of files) {
        opened.push(forEngine(file, group))
        this.files.set(file.path, file)
      }
    }
    this.#context.engine.order({ open: { files: opened } })
    this.#onChange()
  }

  /** The engine opens it only if a question calls for it. */
  offer(file: LogFile, group: string): void {
    const content = snapshotIn(file)?.content
    const { bytes, created = 0 } = (content && this.#context.platform.ends?.(content)) ?? {}
    this.#context.engine.order({ offer: { file: forEngine(file, group), created } }, bytes)
    this.files.set(file.path, file)
  }

  /** `read` then links what is left of their groups. */
  close(paths: string[]): void {
    if (paths.length === 0) return
    for (const path of paths) this.files.delete(path)
    this.#context.engine.order({ close: { paths } })
    this.#onChange()
  }

  /** Resolves when every group is linked as it now is. */
  async read(): Promise<void> {
    await this.#reader.finish()
    this.#context.signal.throwIfAborted()
  }

  /** The tops have been listed in full, so a kept log that was not found in them is gone. */
  noteRoots(tops: readonly Top[]): void {
    const roots = tops.flatMap(({ prefix, nodes }) => nodes.map(({ name }) => prefix + name))
    this.#context.engine.order({ noteRoots: { roots } })
  }
}

function forEngine(file: LogFile, group: string): OpenFile {
  const snapshot = snapshotIn(file)
  const stamp = snapshot && { size: snapshot.size, modified: snapshot.modified, identity: snapshot.identity }
  return { path: file.path, format: file.format, group, stamp }
}

class Gathering {
  readonly #take: (groups: OpenGroup[]) => void
  #groups: OpenGroup[] = []
  #files = 0
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(take: (groups: OpenGroup[]) => void) {
    this.#take = take
  }

  add(group: OpenGroup): void {
    this.#groups.push(group)
    this.#files += group[1].length
    if (this.#files >= FILES_AT_ONCE) this.flush()
    else this.#timer ??= setTimeout(() => this.flush(), GATHER_MS)
  }

  flush(): void {
    clearTimeout(this.#timer)
    const groups = this.#groups
    this.#timer = undefined
    this.#groups = []
    this.#files = 0
    if (groups.length > 0) this.#take(groups)
  }
}

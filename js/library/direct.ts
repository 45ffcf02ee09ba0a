/**
 * Folders that the addon lists and reads by itself, for a library that is read once. JavaScript then has no work for
 * each file, which would take longer than all the rest of bringing a kept library up to date.
 */

import type { Folder, LogFile } from '../input/walk.js'
import type { FolderListing } from '../wasm/bindings.js'
import type { Context } from './loader.js'
import type { Meter } from './meter.js'

const PROGRESS_MS = 100

export class DirectFolders {
  readonly #context: Context
  readonly #folders: Folder[] = []
  readonly #listings: FolderListing[] = []
  #files: Map<string, LogFile> | undefined

  constructor(context: Context) {
    this.#context = context
  }

  /** False if the folder is left to the package's own walk. An offered file is opened only when it is called for. */
  async list(folder: Folder, isOffer: boolean): Promise<boolean> {
    const plain = folder.node.plain?.(folder.path, folder.owner)
    const listing = plain && (await this.#context.wasm.bindings.listLogs?.(plain, isOffer))
    if (!listing) return false
    this.#folders.push(folder)
    this.#listings.push(listing)
    return true
  }

  /** Tells the engine of the folders that have been listed. */
  open(): void {
    for (const listing of this.#listings.splice(0)) this.#context.engine.openListing(listing)
  }

  /** A job that fails there is left with the engine, for the usual workers. */
  async read(meter: Meter, isLast: boolean): Promise<void> {
    const { engine, wasm, signal } = this.#context
    const run = this.#folders.length > 0 && wasm.bindings.Run && new wasm.bindings.Run()
    if (!run) return
    const [stop, showProgress] = [() => run.stop(), () => meter.setOthers(run.counts)]
    const timer = setInterval(showProgress, PROGRESS_MS)
    signal.addEventListener('abort', stop)
    try {
      await engine.readFolders(run, isLast)
    } finally {
      clearInterval(timer)
      signal.removeEventListener('abort', stop)
    }
    if (signal.aborted) engine.free()
    signal.throwIfAborted()
    showProgress()
  }

  /** Few questions need a file again, so the folders are listed for JavaScript only when one does. */
  file(path: string): LogFile | undefined {
    const walk = ({ node, path, owner }: Folder) => node.walked?.(path, owner) ?? []
    this.#files ??= new Map(this.#folders.flatMap(walk).map((file) => [file.path, file]))
    return this.#files.get(path)
  }
}

/** Finds the logs in a tree. The wasm says which names are wanted and which belong together. */

import { SidetraceError } from '../api.js'
import { messageOf, type Wasm } from '../wasm/bindings.js'
import type { Top } from './capture.js'
import { isArchive, withPlainNames } from './packing.js'
import type { FileNode, FolderNode, Snapshot, TreeNode } from './tree.js'

export const MAX_FILES = 500_000

/** How long this thread works before it lets the page, or the workers' replies, have a turn. */
const SLICE_MS = 8

export interface LogFile {
  path: string
  format: number
  node: FileNode
  /** How it was when it was last opened, or why it could not be. */
  state?: Snapshot | { error: string }
}

export interface Folder {
  path: string
  owner: number | undefined
  node: FolderNode
}

/** Files and folders that make up a session, as far as their names tell. */
export interface Group {
  key: string
  files: LogFile[]
  folders: Folder[]
}

export function tooManyFiles(): SidetraceError {
  const limit = MAX_FILES.toLocaleString('en-US')
  return new SidetraceError('too-large', `There are more than ${limit} log files here. Choose one project's folder.`)
}

/** Gives no promise where the answer comes at once, as in Node: they cost as much as the call to the system. */
export function openFile(file: LogFile): Promise<void> | undefined {
  const keep = (state: Snapshot) => {
    file.state = state
  }
  const fail = (error: unknown) => {
    file.state = { error: messageOf(error) }
  }
  try {
    const opened = file.node.open()
    if (opened instanceof Promise) return opened.then(keep, fail)
    keep(opened)
  } catch (error) {
    fail(error)
  }
  return undefined
}

/** Undefined unless it was opened. */
export function snapshotIn({ state }: LogFile): Snapshot | undefined {
  return state && 'size' in state ? state : undefined
}

export function modified(files: readonly LogFile[]): number {
  return files.reduce((latest, file) => Math.max(latest, snapshotIn(file)?.modified ?? 0), 0)
}

export class Walker {
  readonly #wasm: Wasm
  readonly #pause: () => Promise<void>
  readonly #signal: AbortSignal
  readonly #onFolder: (path: string, failure: string | undefined) => void
  #sliceEnd = 0
  #paused: Promise<void> | undefined

  constructor(
    wasm: Wasm,
    pause: () => Promise<void>,
    signal: AbortSignal,
    onFolder: (path: string, failure: string | undefined) => void,
  ) {
    this.#wasm = wasm
    this.#pause = pause
    this.#signal = signal
    this.#onFolder = onFolder
  }

  /**
   * Lists only as deep as it takes to find the groups, so that the newest can be read before the rest is listed.
   * `isWhole` says that the rest is wanted too. A top folder is left out if `handOver` takes it.
   */
  async survey(
    tops: readonly Top[],
    isWhole = false,
    handOver?: (folder: Folder) => Promise<boolean>,
  ): Promise<Group[]> {
    const groups = new Map<string, Group>()
    const folders: Folder[] = []
    const take = (parent: string, item: LogFile | Folder, name: string | null) => {
      if (name === null && 'owner' in item) return void folders.push(item)
      const key = `${parent}${name ?? ''}`
      const group = groups.get(key) ?? { key, files: [], folders: [] }
      groups.set(key, group)
      if ('owner' in item) group.folders.push(item)
      else group.files.push(item)
    }
    for (const { prefix, nodes } of tops) {
      const unwalked: TreeNode[] = []
      for (const node of nodes) {
        if (!node.isFolder || !node.chosen) unwalked.push(node)
        else for (const { group, ...file } of await node.chosen()) take('', file, group)
      }
      this.#choose('', prefix, undefined, unwalked, take)
    }
    for (const folder of isWhole ? folders.splice(0) : []) {
      if (handOver && (await handOver(folder))) continue
      const files = folder.node.walked?.(folder.path, folder.owner)
      if (!files) folders.push(folder)
      for (const file of files ?? []) take('', file, file.group)
    }
    await this.#descend(folders, take)
    if (groups.size > MAX_FILES) throw tooManyFiles()
    return [...groups.values()]
  }

  /** Every file of a group, opened: its own first, then those in its folders. */
  async expand(group: Group): Promise<LogFile[]> {
    const [files, folders] = [[...group.files], [...group.folders]]
    await this.#descend(folders, (_, item) => void ('owner' in item ? folders.push(item) : files.push(item)))
    if (files.length > MAX_FILES) throw tooManyFiles()
    await this.each(
      files.filter((file) => !file.state),
      openFile,
    )
    return files
  }

  /** Works through a list a few at a time. A browser answers such requests several times faster than one by one. */
  async each<T>(items: readonly T[], work: (item: T) => Promise<void> | undefined, width = 16): Promise<void> {
    let next = 0
    const lane = async () => {
      while (next < items.length) {
        const item = items[next++] as T
        if (performance.now() > this.#sliceEnd) await this.#yield()
        this.#signal.throwIfAborted()
        const pending = work(item)
        if (pending) await pending
      }
    }
    const lanes: Promise<void>[] = []
    while (lanes.length < width && next < items.length) lanes.push(lane())
    await Promise.all(lanes)
  }

  #yield(): Promise<void> {
    this.#paused ??= this.#pause().then(() => {
      this.#paused = undefined
      this.#sliceEnd = performance.now() + SLICE_MS
    })
    return this.#paused
  }

  /** `take` puts the folders that are to be listed in turn back into `folders`. */
  async #descend(folders: Folder[], take: Take): Promise<void> {
    while (folders.length > 0) {
      await this.each(folders.splice(0), async ({ path, owner, node }) => {
        let [nodes, failure]: [TreeNode[], string | undefined] = [[], undefined]
        try {
          nodes = await node.list()
        } catch (error) {
          failure = messageOf(error)
        }
        this.#signal.throwIfAborted()
        this.#onFolder(path, failure)
        this.#choose(path, `${path}/`, owner, nodes, take)
      })
    }
  }

  #choose(path: string, prefix: string, owner: number | undefined, listed: TreeNode[], take: Take): void {
    const { nodes, twins } = withPlainNames(listed)
    // An archive is worth a note wherever a log would be read.
    const entries = nodes.map((node) => (isArchive(node) ? { name: `${node.name}.jsonl`, isFolder: false } : node))
    for (const { index, format, group } of this.#wasm.choose(path, entries, owner)) {
      const node = nodes[index] as TreeNode
      const path = prefix + node.name
      take(
        prefix,
        node.isFolder ? { path, owner: format ?? undefined, node } : { path, format: format ?? 0, node },
        group,
      )
      // Formats go by a file's name and the folders above it, so a twin is told apart by a top folder of its own.
      for (const twin of node.isFolder ? [] : (twins.get(node.name) ?? []))
        take(prefix, { path: `${twin.packing}/${path}`, format: format ?? 0, node: twin.node }, group)
    }
  }
}

type Take = (parent: string, item: LogFile | Folder, group: string | null) => void

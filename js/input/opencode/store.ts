/** OpenCode's sessions, whichever layouts hold them, as a folder with a folder of logs for each session and its subagents. */

import { messageOf } from '../../wasm/bindings.js'
import type { Files } from '../content.js'
import { RangedFile } from '../sqlite/file.js'
import { Pages } from '../sqlite/pages.js'
import { type FileNode, type FolderNode, isSameFile, type Snapshot, type TreeNode } from '../tree.js'
import { type Database, readDatabase } from './database.js'
import { snapshotOfSession } from './lines.js'
import { readStorage, type Storage } from './storage.js'
import type { Message, SessionInfo } from './stored.js'

/** However often a running OpenCode writes, going through its tables again takes no more than this share of the time. */
const SCAN_SHARE = 0.2
/** All the sessions that one poll opens share one look at the files. */
const FRESH_MS = 200
/** A file that cannot be opened, which is how the cause reaches a diagnostic, through `serve` too. */
const UNREAD = 'unread.jsonl'

export interface Places {
  database?: FileNode | undefined
  writeAheadLog?: FileNode | undefined
  listStorage?: FolderNode['list'] | undefined
}

interface Scan extends Database {
  snapshots: (Snapshot | undefined)[]
}

interface State {
  scan: Scan
  storage: Storage
  /** Of the newest layout that has the session. */
  infos: Map<string, SessionInfo>
  /** By the id of each session without a parent, its own and those below it. */
  families: Map<string, string[]>
}

export class Store {
  /** As of the latest listing of their folder. */
  places: Places = {}
  readonly #files: Files | undefined
  #state: Promise<State> | undefined
  #staleAt = 0

  constructor(files: Files | undefined) {
    this.#files = files
  }

  async list(canReopen: boolean): Promise<TreeNode[]> {
    const { scan, storage, families } = await this.#current()
    const file = (name: string, open: FileNode['open']): FileNode => ({ isFolder: false, name, canReopen, open })
    const family = async (rootId: string) => {
      const ids = (await this.#current()).families.get(rootId) ?? []
      return ids.map((id) => file(`${fileName(id)}.jsonl`, () => this.#open(id)))
    }
    const nodes = [...families.keys()].map(
      (id): TreeNode => ({ isFolder: true, name: fileName(id), canReopen, list: () => family(id) }),
    )
    const damage = scan.damage ?? storage.damage
    const cause = `${damage}.${nodes.length > 0 ? ' What was whole has been read.' : ''}`
    if (damage) nodes.push(file(UNREAD, () => Promise.reject(new Error(cause))))
    return nodes
  }

  async #open(id: string): Promise<Snapshot> {
    const { scan, storage, infos } = await this.#current()
    const info = infos.get(id)
    if (!info) throw new Error('the session has been deleted')
    const inStorage = (await storage.layout.get(id)?.messages()) ?? []
    const version1 = (await scan.version1.get(id)?.messages()) ?? []
    const version2 = (await scan.version2.get(id)?.messages()) ?? []
    return snapshotOfSession(info, await union(inStorage, version1, version2))
  }

  #current(): Promise<State> {
    if (this.#state && performance.now() < this.#staleAt) return this.#state
    const began = performance.now()
    this.#staleAt = Number.POSITIVE_INFINITY
    this.#state = this.#read(this.#state).finally(() => {
      const now = performance.now()
      this.#staleAt = Math.max(now + FRESH_MS, began + (now - began) / SCAN_SHARE)
    })
    return this.#state
  }

  async #read(before: Promise<State> | undefined): Promise<State> {
    const scan = await this.#scan((await before)?.scan)
    const storage = await this.#readStorage()
    const infos = new Map<string, SessionInfo>()
    for (const layout of [storage.layout, scan.version1, scan.version2]) {
      for (const [id, { info }] of layout) infos.set(id, { ...infos.get(id), ...info })
    }
    return { scan, storage, infos, families: familiesOf(infos) }
  }

  async #readStorage(): Promise<Storage> {
    try {
      return await readStorage((await this.places.listStorage?.()) ?? [], this.#files)
    } catch (error) {
      return { layout: new Map(), damage: messageOf(error) }
    }
  }

  async #scan(before: Scan | undefined): Promise<Scan> {
    const { database, writeAheadLog } = this.places
    const empty = { version1: new Map(), version2: new Map(), snapshots: [] }
    if (!database) return { ...empty, damage: undefined }
    try {
      // The log first: what leaves it goes to the main file, so nothing falls between the two.
      const log = await openIfThere(writeAheadLog)
      const main = await database.open()
      const snapshots = [main, log]
      if (before && snapshots.every((now, at) => isUnchanged(before.snapshots[at], now))) return before
      const logFile = log && writeAheadLog && (await RangedFile.open(writeAheadLog, log, this.#files))
      const pages = await Pages.open(await RangedFile.open(database, main, this.#files), logFile)
      return { ...(await readDatabase(pages)), snapshots }
    } catch (error) {
      return { ...empty, damage: messageOf(error) }
    }
  }
}

/** OpenCode deletes the log when it closes the database. */
async function openIfThere(file: FileNode | undefined): Promise<Snapshot | undefined> {
  try {
    return await file?.open()
  } catch (error) {
    const isGone = (error instanceof Error && error.name === 'NotFoundError') || /no such file/.test(messageOf(error))
    if (isGone) return undefined
    throw error
  }
}

function isUnchanged(before: Snapshot | undefined, now: Snapshot | undefined): boolean {
  return before && now ? isSameFile(before, now) : before === now
}

function fileName(id: string): string {
  return id.replace(/[^\w-]/g, '_')
}

function familiesOf(infos: Map<string, SessionInfo>): Map<string, string[]> {
  const families = new Map<string, string[]>()
  for (const id of infos.keys()) {
    const line = new Set([id])
    let root = id
    for (let parent = infos.get(id)?.parentID; parent && !line.has(parent); parent = infos.get(root)?.parentID) {
      root = String(parent)
      line.add(parent)
    }
    if (!families.get(root)?.push(id)) families.set(root, [id])
  }
  return families
}

/**
 * An upgrade copies history under the same ids. Version 2's copy loses a compaction's tokens and the dispatch of a
 * command, so of a message that both have, version 1's is read.
 */
async function union(inStorage: Message[], version1: Message[], version2: Message[]): Promise<Message[]> {
  const ids = new Set(version1.map(({ id }) => id))
  const onlyInStorage = inStorage.filter(({ id }) => !ids.has(id))
  const older = [...onlyInStorage, ...version1]
  if (onlyInStorage.length > 0) older.sort((a, b) => (a.id < b.id ? -1 : 1))
  if (older.length === 0) return version2
  for (const { id } of onlyInStorage) ids.add(id)

  const copiedAt = new Set(version2.filter(({ id }) => ids.has(id)).map(({ created }) => created))
  const newer: Message[] = []
  for (const message of version2.filter(({ id }) => !ids.has(id))) {
    // The copy splits what the program added to a prompt off into a message of its own.
    const isSplitOff = copiedAt.has(message.created) && (await message.open()).info.type === 'synthetic'
    if (!isSplitOff) newer.push(message)
  }
  const all = [...older, ...newer]
  return newer.length > 0 && onlyInStorage.length === 0 ? all.sort((a, b) => a.created - b.created) : all
}

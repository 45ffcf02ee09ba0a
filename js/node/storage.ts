/** A kept library in a folder. It touches only files with its own endings, so the folder may hold others. */

import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { KeptLibrary } from '../api.js'
import type { Area, Change, Item, Storage } from '../library/storage.js'
import { plainError } from './files.js'
import { addon } from './module.js'

const LAYOUT: Record<Area, { folder: string; ending: string }> = {
  history: { folder: 'history', ending: '.kept' },
  digests: { folder: 'cache', ending: '.digest' },
  index: { folder: 'cache', ending: '.index' },
}
const AREAS = Object.keys(LAYOUT) as Area[]
const UNFINISHED = '.sidetrace-part'
/** An unfinished file that is this old was left by a process that was killed. */
const ABANDONED_MS = 10 * 60_000
/** A disk can damage a record and leave its time as it was, so a list reads the records when the index is this old. */
const TRUSTED_MS = 86_400_000
const READ_BYTES = 4 << 20
/** How Windows and some network drives answer, and a parent that may not be listed. */
const CANNOT_FLUSH_FOLDERS = ['EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP', 'EBADF', 'EACCES']

const opened = new Set<FolderStorage>()

export class FolderStorage implements Storage {
  onForgotten = () => {}
  readonly #place: string
  #hasTidied = false

  constructor(place: string) {
    this.#place = resolve(place)
    opened.add(this)
  }

  async names(area: Area): Promise<string[]> {
    const { folder, ending } = LAYOUT[area]
    return this.#list(folder, ending).map((name) => name.slice(0, -ending.length))
  }

  async listHistory(): Promise<{ name: string; size: number }[] | undefined> {
    const indexedAt = stat(this.#path('index', 'index'))?.mtimeMs ?? 0
    const { folder, ending } = LAYOUT.history
    const records = await this.#stamps(folder, ending)
    const isStale = indexedAt < Date.now() - TRUSTED_MS || records.some(({ modified }) => modified >= indexedAt)
    return isStale ? undefined : records
  }

  async #stamps(folder: string, ending: string): Promise<{ name: string; size: number; modified: number }[]> {
    const json = await addon()?.stampsIn(join(this.#place, folder), ending)
    if (json) return JSON.parse(json)
    return this.#list(folder, ending).flatMap((name) => {
      const stats = stat(join(this.#place, folder, name))
      return stats ? { name: name.slice(0, -ending.length), size: stats.size, modified: stats.mtimeMs } : []
    })
  }

  async *read(area: Area): AsyncIterable<Item[]> {
    const tried = new Set<string>()
    // A file that has gone was replaced by another process, so the folder is listed again for its successor.
    for (let hasMissed = true; hasMissed; ) {
      hasMissed = false
      let [items, size]: [Item[], number] = [[], 0]
      for (const name of (await this.names(area)).filter((name) => !tried.has(name))) {
        tried.add(name)
        const bytes = this.#readFile(area, name)
        hasMissed ||= !bytes
        if (bytes) items.push({ name, bytes })
        size += bytes?.length ?? 0
        if (size < READ_BYTES) continue
        yield items
        ;[items, size] = [[], 0]
        await setImmediate()
      }
      yield items
    }
  }

  async write(changes: readonly Change[]): Promise<void> {
    const history = join(this.#place, LAYOUT.history.folder)
    this.#explained(() => {
      for (const folder of new Set(changes.map(({ area }) => LAYOUT[area].folder)))
        makeFolder(join(this.#place, folder))
      this.#tidy()
      // The logs may go as soon as this returns, so records wait for the disk. The cache can be made again.
      for (const { area, name, bytes } of changes)
        if (bytes) writeWhole(this.#path(area, name), bytes, area === 'history')
      if (changes.some(({ area, bytes }) => area === 'history' && bytes)) flushFolder(history)
      for (const { area, name, bytes } of changes) if (!bytes) rmSync(this.#path(area, name), { force: true })
    })
  }

  async describe(): Promise<KeptLibrary | null> {
    const sizes = (area: Area) => {
      const { folder, ending } = LAYOUT[area]
      return this.#list(folder, ending).flatMap((name) => stat(join(this.#place, folder, name)) ?? [])
    }
    const files = AREAS.flatMap(sizes)
    const sessions = new Set((await this.names('history')).map((name) => name.split('-')[0])).size
    if (sessions === 0) return null
    const updatedAt = new Date(files.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0)).toISOString()
    return { sessions, bytes: files.reduce((sum, { size }) => sum + size, 0), updatedAt, isPersistent: true }
  }

  async forget(): Promise<void> {
    for (const other of opened) if (other.#place === this.#place) other.onForgotten()
    for (const { folder, ending } of Object.values(LAYOUT)) {
      const names = [...this.#list(folder, ending), ...this.#list(folder, UNFINISHED)]
      for (const name of names) this.#explained(() => rmSync(join(this.#place, folder, name), { force: true }))
    }
    for (const folder of ['history', 'cache']) {
      try {
        rmdirSync(join(this.#place, folder))
      } catch {
        // It is not there, or holds something that is not ours.
      }
    }
  }

  close(): void {
    opened.delete(this)
  }

  #path(area: Area, name: string): string {
    return join(this.#place, LAYOUT[area].folder, name + LAYOUT[area].ending)
  }

  #list(folder: string, ending: string): string[] {
    const names = this.#explained(() => unlessMissing(() => readdirSync(join(this.#place, folder))))
    return names?.filter((name) => isOwn(name, ending)) ?? []
  }

  #readFile(area: Area, name: string): Uint8Array | undefined {
    try {
      return this.#explained(() => unlessMissing(() => readFileSync(this.#path(area, name))))
    } catch (error) {
      // The cache can be made again.
      if (area === 'history') throw error
      return undefined
    }
  }

  #tidy(): void {
    if (this.#hasTidied) return
    this.#hasTidied = true
    for (const folder of ['history', 'cache']) {
      for (const path of this.#list(folder, UNFINISHED).map((name) => join(this.#place, folder, name))) {
        if ((stat(path)?.mtimeMs ?? 0) < Date.now() - ABANDONED_MS) rmSync(path, { force: true })
      }
    }
  }

  #explained<T>(act: () => T): T {
    try {
      return act()
    } catch (error) {
      throw new Error(`${plainError(error).message} (${this.#place})`)
    }
  }
}

/** A new folder lasts only once the folder that lists it is on the disk too. */
function makeFolder(path: string): void {
  if (existsSync(path) || dirname(path) === path) return
  makeFolder(dirname(path))
  mkdirSync(path, { recursive: true, mode: 0o700 })
  flushFolder(dirname(path))
}

function flushFolder(path: string): void {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    fsyncSync(descriptor)
  } catch (error) {
    if (!CANNOT_FLUSH_FOLDERS.includes((error as NodeJS.ErrnoException).code ?? '')) throw error
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

function writeWhole(path: string, bytes: Uint8Array, mustLast: boolean): void {
  const unfinished = `${path}.${Math.random().toString(16).slice(2)}${UNFINISHED}`
  const descriptor = openSync(unfinished, 'wx', 0o600)
  try {
    try {
      writeFileSync(descriptor, bytes)
      if (mustLast) fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    renameSync(unfinished, path)
  } catch (error) {
    rmSync(unfinished, { force: true })
    throw error
  }
}

const isOwn = (name: string, ending: string) => name.endsWith(ending) && !name.startsWith('.')
const stat = (path: string) => statSync(path, { throwIfNoEntry: false })

function unlessMissing<T>(act: () => T): T | undefined {
  try {
    return act()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw error
  }
}

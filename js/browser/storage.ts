/** A kept library in IndexedDB: an object store for each area, and one more for their sizes. */

import type { KeptLibrary } from '../api.js'
import type { Area, Change, Item, Storage } from '../library/storage.js'

/** Of the object stores. What the history's records hold has a version of its own. */
const VERSION = 1
const AREAS: readonly Area[] = ['history', 'digests', 'index']
const LEDGER = 'ledger'
/** Few enough for the page to stay responsive while the engine takes them. */
const READ_COUNT = 100

/** A database cannot tell the size of a value without reading it. */
interface Ledger {
  /** By area and name. */
  sizes: Map<string, number>
  updatedAt: string
}

export class DatabaseStorage implements Storage {
  onForgotten = () => {}
  readonly #name: string
  #database: Promise<IDBDatabase | undefined> | undefined

  constructor(place: string) {
    this.#name = `sidetrace.${place}`
  }

  async names(area: Area): Promise<string[]> {
    const database = await this.#open(false)
    return database ? ((await resultOf(database.transaction(area).objectStore(area).getAllKeys())) as string[]) : []
  }

  async *read(area: Area): AsyncIterable<Item[]> {
    const database = await this.#open(false)
    if (!database) return
    const readAfter = async (last: string | undefined): Promise<Item[]> => {
      const store = database.transaction(area).objectStore(area)
      const range = last === undefined ? null : IDBKeyRange.lowerBound(last, true)
      const names = resultOf(store.getAllKeys(range, READ_COUNT))
      const [keys, values] = await Promise.all([names, resultOf<Uint8Array[]>(store.getAll(range, READ_COUNT))])
      return values.map((bytes, at) => ({ name: keys[at] as string, bytes }))
    }
    for (let items = await readAfter(undefined); items.length > 0; ) {
      // The next ones are on their way while these are dealt with.
      const next = readAfter(items.at(-1)?.name)
      next.catch(() => {})
      yield items
      items = await next
    }
  }

  async write(changes: readonly Change[]): Promise<void> {
    const database = (await this.#open(false)) ?? ((await this.#open(true)) as IDBDatabase)
    const durability = changes.some(({ area }) => area === 'history') ? 'strict' : 'relaxed'
    const transaction = database.transaction([...AREAS, LEDGER], 'readwrite', { durability })
    const ledgers = transaction.objectStore(LEDGER)
    const request: IDBRequest<Ledger | undefined> = ledgers.get(LEDGER)
    request.onsuccess = () => {
      const sizes = request.result?.sizes ?? new Map()
      for (const { area, name, bytes } of changes) {
        if (bytes) sizes.set(`${area}/${name}`, bytes.length)
        else sizes.delete(`${area}/${name}`)
      }
      ledgers.put({ sizes, updatedAt: new Date().toISOString() } satisfies Ledger, LEDGER)
    }
    for (const { area, name, bytes } of changes) {
      if (bytes) transaction.objectStore(area).put(bytes, name)
      else transaction.objectStore(area).delete(name)
    }
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve
      transaction.onabort = () => reject(explained(transaction.error))
    })
  }

  async describe(): Promise<KeptLibrary | null> {
    const database = await this.#open(false)
    const request = database?.transaction(LEDGER).objectStore(LEDGER).get(LEDGER)
    const ledger = request && (await resultOf<Ledger | undefined>(request))
    const records = [...(ledger?.sizes.keys() ?? [])].filter((key) => key.startsWith('history/'))
    if (!ledger || records.length === 0) return null
    return {
      sessions: new Set(records.map((key) => key.split('-')[0])).size,
      bytes: [...ledger.sizes.values()].reduce((sum, size) => sum + size, 0),
      updatedAt: ledger.updatedAt,
      isPersistent: (await navigator.storage?.persisted?.()) ?? false,
    }
  }

  async forget(): Promise<void> {
    await resultOf(indexedDB.deleteDatabase(this.#name))
  }

  close(): void {
    this.#database?.then(
      (database) => database?.close(),
      () => {},
    )
  }

  /** Undefined if there is none yet, since nothing is to be stored unasked. */
  #open(creates: boolean): Promise<IDBDatabase | undefined> {
    if (this.#database && !creates) return this.#database
    const request = indexedDB.open(this.#name, VERSION)
    let isMissing = false
    request.onupgradeneeded = () => {
      isMissing = !creates
      if (isMissing) return request.transaction?.abort()
      for (const store of [...AREAS, LEDGER]) request.result.createObjectStore(store)
      // Not awaited, since Firefox asks the user. Without it the browser may delete the library when the disk is low.
      navigator.storage?.persist?.().catch(() => {})
    }
    const watched = (database: IDBDatabase) => {
      database.onversionchange = database.onclose = () => {
        database.close()
        this.onForgotten()
      }
      return database
    }
    this.#database = resultOf(request).then(watched, (error) => (isMissing ? undefined : Promise.reject(error)))
    return this.#database
  }
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = (event) => {
      event.preventDefault()
      reject(explained(request.error))
    }
  })
}

function explained(error: DOMException | null): Error {
  if (error?.name === 'QuotaExceededError') return new Error('the browser allows this page no more storage')
  if (error?.name === 'VersionError') return new Error('a newer sidetrace wrote it. Update sidetrace')
  return error ?? new Error('the browser stopped the write')
}

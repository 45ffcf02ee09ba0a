/** A kept library in IndexedDB. In a place that was unlocked, every item is encrypted. */

import { deleteDB } from 'idb'
import type { KeptLibrary } from '../api.js'
import { isKnownToShareOrigin } from '../display/origins.js'
import type { Area, Change, Item, Storage } from '../library/storage.js'
import { type Cipher, fits, type Lock, type Sealed, seal, unseal } from './cipher.js'
import { commit, type Database, databaseName, openDatabase, STORES } from './database.js'
import { ciphers } from './unlock.js'

/** Few enough for the page to stay responsive while the engine takes them. */
const READ_COUNT = 100

export class DatabaseStorage implements Storage {
  onForgotten = () => {}
  readonly #place: string
  #database: Promise<Database | undefined> | undefined

  constructor(place: string) {
    this.#place = place
  }

  async names(area: Area): Promise<string[]> {
    return (await (await this.#open())?.getAllKeys(area)) ?? []
  }

  async *read(area: Area): AsyncIterable<Item[]> {
    const database = await this.#open()
    if (!database) return
    const readAfter = async (last: string | undefined): Promise<Item[]> => {
      const transaction = database.transaction([area, 'lock'])
      const range = last === undefined ? null : IDBKeyRange.lowerBound(last, true)
      const [lock, names, values] = await Promise.all([
        transaction.objectStore('lock').get('lock'),
        transaction.objectStore(area).getAllKeys(range, READ_COUNT),
        transaction.objectStore(area).getAll(range, READ_COUNT),
        transaction.done,
      ])
      const cipher = ciphers.get(this.#place)
      checkUnlocked(lock, cipher)
      return Promise.all(names.map(async (name, at) => ({ name, bytes: await plain(values[at], cipher) })))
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
    const cipher = ciphers.get(this.#place)
    if (!cipher && isKnownToShareOrigin(location))
      throw new Error('other pages could read it here, so it needs a passphrase')
    // A transaction ends as soon as it waits for anything but its own requests, so this comes first.
    const values = await Promise.all(changes.map(({ bytes }) => (bytes && cipher ? seal(cipher.key, bytes) : bytes)))
    const database = (await this.#open()) ?? (await this.#create())

    const durability = changes.some(({ area }) => area === 'history') ? 'strict' : 'relaxed'
    const transaction = database.transaction(STORES, 'readwrite', { durability })
    const [locks, ledgers] = [transaction.objectStore('lock'), transaction.objectStore('ledger')]
    const [lock, ledger] = await Promise.all([locks.get('lock'), ledgers.get('ledger')])
    checkUnlocked(lock, cipher)

    const requests: Promise<unknown>[] = []
    if (cipher && !lock) requests.push(locks.put({ ...cipher.lock, isComplete: !ledger }, 'lock'))
    const sizes = ledger?.sizes ?? new Map<string, number>()
    for (const [at, { area, name, bytes }] of changes.entries()) {
      const [store, value] = [transaction.objectStore(area), values[at]]
      requests.push(value ? store.put(value, name) : store.delete(name))
      if (bytes) sizes.set(`${area}/${name}`, bytes.length)
      else sizes.delete(`${area}/${name}`)
    }
    requests.push(ledgers.put({ sizes, updatedAt: new Date().toISOString() }, 'ledger'))
    await commit(transaction, requests)
  }

  async describe(): Promise<KeptLibrary | null> {
    const database = await this.#open()
    if (!database) return null
    const [ledger, lock] = await Promise.all([database.get('ledger', 'ledger'), database.get('lock', 'lock')])
    const records = [...(ledger?.sizes.keys() ?? [])].filter((key) => key.startsWith('history/'))
    if (!ledger || (records.length === 0 && !lock)) return null
    return {
      sessions: new Set(records.map((key) => key.split('-')[0])).size,
      bytes: [...ledger.sizes.values()].reduce((sum, size) => sum + size, 0),
      updatedAt: ledger.updatedAt,
      isPersistent: (await navigator.storage?.persisted?.()) ?? false,
      ...(lock && { encryption: fits(ciphers.get(this.#place), lock) ? 'unlocked' : 'locked' }),
    }
  }

  async forget(): Promise<void> {
    await deleteDB(databaseName(this.#place))
    ciphers.delete(this.#place)
  }

  close(): void {
    this.#database?.then(
      (database) => database?.close(),
      () => {},
    )
  }

  #open(): Promise<Database | undefined> {
    this.#database ??= openDatabase(this.#place, false, () => this.onForgotten())
    return this.#database
  }

  async #create(): Promise<Database> {
    this.#database = openDatabase(this.#place, true, () => this.onForgotten())
    return (await this.#database) as Database
  }
}

function checkUnlocked(lock: Lock | undefined, cipher: Cipher | undefined): void {
  if (lock && !fits(cipher, lock)) throw new Error('it has a passphrase, which this page has not been given')
}

/** What cannot be decrypted comes as no bytes, which the engine reports as a damaged record. */
async function plain(value: Uint8Array | Sealed | undefined, cipher: Cipher | undefined): Promise<Uint8Array> {
  if (value instanceof Uint8Array) return value
  return (value && cipher && (await unseal(cipher.key, value))) ?? new Uint8Array()
}

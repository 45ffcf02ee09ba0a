/** The IndexedDB database of a kept library: an object store for each area, one for their sizes and one for a lock. */

import { type DBSchema, type IDBPDatabase, openDB } from 'idb'
import type { Lock, Sealed } from './cipher.js'

/** Of the object stores. Version 1 had no lock. What the history's records hold has a version of its own. */
const VERSION = 2

export const ITEM_STORES = ['history', 'digests', 'index'] as const
export const STORES = [...ITEM_STORES, 'ledger', 'lock'] as const

/** A database cannot tell the size of a value without reading it. */
export interface Ledger {
  /** By area and name. */
  sizes: Map<string, number>
  updatedAt: string
}

interface Items {
  key: string
  value: Uint8Array | Sealed
}

interface Schema extends DBSchema {
  history: Items
  digests: Items
  index: Items
  ledger: { key: 'ledger'; value: Ledger }
  /** Not complete while items that were stored without a passphrase remain. */
  lock: { key: 'lock'; value: Lock & { isComplete?: boolean } }
}

export type Database = IDBPDatabase<Schema>

export const databaseName = (place: string) => `sidetrace.${place}`

/** Undefined if there is none and `creates` is false, since nothing is to be stored unasked. */
export async function openDatabase(place: string, creates: boolean, onGone = () => {}): Promise<Database | undefined> {
  let isMissing = false
  try {
    const database: Database = await openDB<Schema>(databaseName(place), VERSION, {
      upgrade(opening, oldVersion, _newVersion, transaction) {
        // The opening itself fails with the same error.
        transaction.done.catch(() => {})
        isMissing = oldVersion === 0 && !creates
        if (isMissing) return transaction.abort()
        for (const store of STORES) if (!opening.objectStoreNames.contains(store)) opening.createObjectStore(store)
        // Not awaited, since Firefox asks the user. Without it the browser may delete the library when the disk is low.
        if (oldVersion === 0) navigator.storage?.persist?.().catch(() => {})
      },
      blocking() {
        database.close()
        onGone()
      },
      terminated: onGone,
    })
    return database
  } catch (error) {
    if (isMissing) return undefined
    throw explained(error)
  }
}

export function explained(error: unknown): unknown {
  const name = error instanceof DOMException ? error.name : undefined
  if (name === 'QuotaExceededError') return new Error('the browser allows this page no more storage')
  if (name === 'VersionError') return new Error('a newer sidetrace wrote it. Update sidetrace')
  return error
}

/** Waits for a transaction and its requests. Its own error names the cause; theirs say only that it ended. */
export async function commit(transaction: { done: Promise<void> }, requests: Promise<unknown>[]): Promise<void> {
  const [whole] = await Promise.allSettled([transaction.done, ...requests])
  if (whole.status === 'rejected') throw explained(whole.reason)
}

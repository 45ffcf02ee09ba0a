/** Gives a kept library a passphrase, or opens it with the one that it has. */

import { SidetraceError } from '../api.js'
import { badInput } from '../input/capture.js'
import { cannotKeep } from '../library/storage.js'
import { type Cipher, cipherOf, fits, newCipher, seal } from './cipher.js'
import { commit, type Database, ITEM_STORES, openDatabase } from './database.js'

/** Whoever can read the database can try guesses at leisure. */
const LEAST_LENGTH = 10
/** How many items are encrypted in one transaction. */
const SEAL_COUNT = 100

/** The places that this page has unlocked. */
export const ciphers = new Map<string, Cipher>()

export async function unlock(place: string, passphrase: string): Promise<void> {
  if (typeof passphrase !== 'string') throw badInput(passphrase, 'a passphrase')
  if (!crypto.subtle) {
    throw new SidetraceError('unsupported', 'A browser encrypts only on a page from disk, localhost or https.')
  }
  let database: Database | undefined
  try {
    database = await openDatabase(place, false)
    const cipher = await cipherFor(database, passphrase)
    if (database) await encrypt(database, cipher)
    ciphers.set(place, cipher)
  } catch (error) {
    throw error instanceof SidetraceError ? error : cannotKeep('unlocked', error)
  } finally {
    database?.close()
  }
}

async function cipherFor(database: Database | undefined, passphrase: string): Promise<Cipher> {
  const lock = await database?.get('lock', 'lock')
  if (lock) {
    const cipher = await cipherOf(lock, passphrase)
    if (!cipher) throw new SidetraceError('bad-input', 'That is not the passphrase of this library.')
    return cipher
  }
  if ([...passphrase].length < LEAST_LENGTH) {
    throw new SidetraceError('bad-input', `A passphrase needs ${LEAST_LENGTH} characters or more, such as a few words.`)
  }
  return newCipher(passphrase)
}

/** The lock goes in first, and each item is replaced whole. If this is cut short, the next unlocking finishes it. */
async function encrypt(database: Database, cipher: Cipher): Promise<void> {
  const locking = database.transaction('lock', 'readwrite', { durability: 'strict' })
  const lock = await locking.store.get('lock')
  if (lock && !fits(cipher, lock)) throw new Error('another tab has just given it a passphrase')
  if (lock?.isComplete) return
  await commit(locking, [locking.store.put(cipher.lock, 'lock')])

  for (const store of ITEM_STORES) {
    const names = await database.getAllKeys(store)
    while (names.length > 0) await encryptItems(database, store, names.splice(0, SEAL_COUNT), cipher.key)
  }
  await database.put('lock', { ...cipher.lock, isComplete: true }, 'lock')
}

async function encryptItems(
  database: Database,
  store: (typeof ITEM_STORES)[number],
  names: string[],
  key: CryptoKey,
): Promise<void> {
  const sealItem = async (name: string) => {
    const value = await database.get(store, name)
    return value instanceof Uint8Array ? [{ name, sealed: await seal(key, value) }] : []
  }
  const items = (await Promise.all(names.map(sealItem))).flat()
  const transaction = database.transaction(store, 'readwrite', { durability: 'strict' })
  const replacements = items.map(async ({ name, sealed }) => {
    // Another tab may have removed or replaced it since it was read.
    if ((await transaction.store.get(name)) instanceof Uint8Array) await transaction.store.put(sealed, name)
  })
  await commit(transaction, replacements)
}

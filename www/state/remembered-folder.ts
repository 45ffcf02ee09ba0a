/**
 * Picked folders, stored for the next visit if the user asks. Only a handle is stored, never a file's content. A handle
 * cannot be encrypted, so where other pages could take it from storage, it lasts only for this visit.
 */

import { deleteDB, type IDBPDatabase, openDB } from 'idb'
import { hasOwnOrigin } from './page.js'

const NAME = 'sidetrace'
const VERSION = 1
const STORE = 'folders'

interface Stored {
  /** The one that the start screen offers again. */
  last: PickedFolder
  /** Those that a kept library is updated from. */
  kept: PickedFolder[]
}

/** Chromium's additions to a handle, which the DOM's types lack. */
export interface PickedFolder extends FileSystemDirectoryHandle {
  requestPermission(options: { mode: 'read' }): Promise<PermissionState>
}

/** Undefined where handles may be stored. Where storage is switched off, there is nothing to take. */
const inMemory = hasOwnOrigin ? undefined : takeStored().catch((): Partial<Stored> => ({}))

export function isPickedFolder(source: unknown): source is PickedFolder {
  return 'FileSystemDirectoryHandle' in globalThis && source instanceof FileSystemDirectoryHandle
}

export async function recall<Key extends keyof Stored>(key: Key): Promise<Stored[Key] | undefined> {
  if (inMemory) return (await inMemory)[key]
  return (await exists()) ? inDatabase((database) => database.get(STORE, key)) : undefined
}

export async function remember<Key extends keyof Stored>(key: Key, value: Stored[Key]): Promise<void> {
  if (inMemory) Object.assign(await inMemory, { [key]: value })
  else await inDatabase((database) => database.put(STORE, value, key))
}

export async function forget(key: keyof Stored): Promise<void> {
  if (inMemory) delete (await inMemory)[key]
  else if (await exists()) await inDatabase((database) => database.delete(STORE, key))
}

/** Removes the handles that an earlier release stored, and gives them. */
async function takeStored(): Promise<Partial<Stored>> {
  if (!(await exists())) return {}
  const stored = await inDatabase(async (database) => ({
    last: await database.get(STORE, 'last'),
    kept: await database.get(STORE, 'kept'),
  }))
  await deleteDB(NAME)
  return stored
}

/** Opening a database creates it, and nothing is to be stored unasked. */
async function exists(): Promise<boolean> {
  return (await indexedDB.databases()).some(({ name }) => name === NAME)
}

async function inDatabase<T>(act: (database: IDBPDatabase) => Promise<T>): Promise<T> {
  const database = await openDB(NAME, VERSION, { upgrade: (created) => void created.createObjectStore(STORE) })
  try {
    return await act(database)
  } finally {
    database.close()
  }
}

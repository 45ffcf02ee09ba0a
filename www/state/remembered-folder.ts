/** Picked folders, stored for the next visit if the user asks. Only a handle is stored, never a file's content. */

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

export function isPickedFolder(source: unknown): source is PickedFolder {
  return 'FileSystemDirectoryHandle' in globalThis && source instanceof FileSystemDirectoryHandle
}

export async function recall<Key extends keyof Stored>(key: Key): Promise<Stored[Key] | undefined> {
  return (await exists()) ? transact('readonly', (store) => store.get(key)) : undefined
}

export async function remember<Key extends keyof Stored>(key: Key, value: Stored[Key]): Promise<void> {
  await transact('readwrite', (store) => store.put(value, key))
}

export async function forget(key: keyof Stored): Promise<void> {
  if (await exists()) await transact('readwrite', (store) => store.delete(key))
}

/** Opening a database creates it, and nothing is to be stored unasked. */
async function exists(): Promise<boolean> {
  return (await indexedDB.databases()).some(({ name }) => name === 'sidetrace')
}

function transact<T>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open('sidetrace', VERSION)
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE)
    opening.onerror = () => reject(opening.error)
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode)
      const request = act(transaction.objectStore(STORE))
      transaction.oncomplete = () => resolve(request.result)
      transaction.onabort = () => reject(transaction.error)
      opening.result.close()
    }
  })
}

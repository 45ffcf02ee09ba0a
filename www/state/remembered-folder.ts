/** The picked folder, kept for the next visit if the user asks. Only a handle is stored, never a file's content. */

const VERSION = 1
const STORE = 'folders'
const KEY = 'last'

/** Chromium's additions to a handle, which the DOM's types lack. */
export interface PickedFolder extends FileSystemDirectoryHandle {
  requestPermission(options: { mode: 'read' }): Promise<PermissionState>
}

export async function recallFolder(): Promise<PickedFolder | undefined> {
  // Opening a database creates it, and nothing is to be stored unasked.
  const exists = (await indexedDB.databases()).some(({ name }) => name === 'sidetrace')
  return exists ? transact<PickedFolder | undefined>('readonly', (store) => store.get(KEY)) : undefined
}

export async function rememberFolder(folder: FileSystemDirectoryHandle): Promise<void> {
  await transact('readwrite', (store) => store.put(folder, KEY))
}

export async function forgetFolder(): Promise<void> {
  await transact('readwrite', (store) => store.delete(KEY))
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

/** Puts a stored IndexedDB database of three sessions into the origin of a Playwright page. */

import { readFileSync } from 'node:fs'

export function restoreDatabase(page, fixture = '9e29f3c/database.json') {
  return page.evaluate(
    async ({ name, version, stores, ledger, lock }) => {
      const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
      const itemOf = (item) => (item.iv ? { iv: bytesOf(item.iv), data: bytesOf(item.data).buffer } : bytesOf(item))
      const request = indexedDB.open(name, version)
      request.onupgradeneeded = () => {
        const create = (store) => request.result.createObjectStore(store)
        for (const [area, items] of Object.entries(stores)) {
          const store = create(area)
          for (const [key, item] of Object.entries(items)) store.put(itemOf(item), key)
        }
        create('ledger').put({ ...ledger, sizes: new Map(ledger.sizes) }, 'ledger')
        if (lock) create('lock').put({ ...lock, salt: bytesOf(lock.salt), proof: itemOf(lock.proof) }, 'lock')
      }
      await new Promise((resolve, reject) => {
        request.onsuccess = resolve
        request.onerror = () => reject(request.error)
      })
      request.result.close()
    },
    JSON.parse(readFileSync(new URL(`../fixtures/saved/${fixture}`, import.meta.url), 'utf8')),
  )
}

/** Puts the IndexedDB database that 9e29f3c kept, of three sessions, into the origin of a Playwright page. */

import { readFileSync } from 'node:fs'

const SAVED = new URL('../fixtures/saved/9e29f3c/database.json', import.meta.url)

export function restoreDatabase(page) {
  return page.evaluate(
    async ({ name, version, stores, ledger }) => {
      const request = indexedDB.open(name, version)
      request.onupgradeneeded = () => {
        for (const [area, items] of Object.entries(stores)) {
          const store = request.result.createObjectStore(area)
          for (const [key, base64] of Object.entries(items)) {
            const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
            store.put(bytes, key)
          }
        }
        request.result.createObjectStore('ledger').put({ ...ledger, sizes: new Map(ledger.sizes) }, 'ledger')
      }
      await new Promise((resolve, reject) => {
        request.onsuccess = resolve
        request.onerror = () => reject(request.error)
      })
      request.result.close()
    },
    JSON.parse(readFileSync(SAVED, 'utf8')),
  )
}

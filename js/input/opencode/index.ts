/**
 * OpenCode keeps its sessions in a database, or in a tree of very many small files. Either is shown to the rest of the
 * package as a folder of JSON lines, so that reading, searching, keeping and serving need to know nothing of them.
 */

import type { Files } from '../content.js'
import type { FileNode, FolderNode, TreeNode } from '../tree.js'
import type { Places, Store } from './store.js'

const DATABASE = /^opencode([-. ].*)?\.db$/i
/** `OPENCODE_DB` can give it any name, so a database that the user names is tried too. */
const NAMED_DATABASE = /\.(db|sqlite3?)$/i
const STORAGE = 'storage'

export function isDatabaseName(name: string): boolean {
  return NAMED_DATABASE.test(name)
}

/** The same tree, with each of OpenCode's stores as a folder of logs. */
export function withOpenCodeStores(top: TreeNode[], files: Files | undefined): TreeNode[] {
  // A store outlives the listing that found it, so that it goes through a database again only when that has changed.
  const stores = new Map<string, Promise<Store>>()
  const listStore = async (path: string, places: Places, canReopen: boolean) => {
    const made = stores.get(path) ?? import('./store.js').then(({ Store }) => new Store(files))
    stores.set(path, made)
    const store = await made
    store.places = places
    return store.list(canReopen)
  }

  const folder = (node: FolderNode, path: string): FolderNode => {
    const list = async () => {
      const listing = await node.list()
      if (!isStorage(listing)) return replace(listing, `${path}/`)
      return listStore(path, { listStorage: () => node.list() }, node.canReopen)
    }
    return { ...node, list }
  }

  const replace = (listing: TreeNode[], prefix: string): TreeNode[] => {
    const isDatabase = (node: TreeNode): node is FileNode =>
      !node.isFolder && (prefix === '' ? NAMED_DATABASE : DATABASE).test(node.name)
    const databases = listing.filter(isDatabase)
    // An upgrade leaves the tree behind, beside the database that it was copied into.
    const heir = databases.find(({ name }) => name === 'opencode.db') ?? databases[0]
    const storage = heir && listing.find((node): node is FolderNode => node.isFolder && node.name === STORAGE)
    return listing.flatMap((node): TreeNode | [] => {
      if (node === storage || databases.some(({ name }) => isSidecar(node, name))) return []
      if (node.isFolder) return folder(node, prefix + node.name)
      if (!isDatabase(node)) return node
      const { name, canReopen } = node
      const writeAheadLog = listing.find((other): other is FileNode => !other.isFolder && other.name === `${name}-wal`)
      const places = { database: node, writeAheadLog, listStorage: storage && node === heir ? storage.list : undefined }
      return { isFolder: true, name, canReopen, list: () => listStore(prefix + name, places, canReopen) }
    })
  }
  return replace(top, '')
}

function isSidecar(node: TreeNode, database: string): boolean {
  return node.name === `${database}-wal` || node.name === `${database}-shm`
}

function isStorage(listing: TreeNode[]): boolean {
  return ['session', 'message', 'part'].every((name) => listing.some((node) => node.isFolder && node.name === name))
}

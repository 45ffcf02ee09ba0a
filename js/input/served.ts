/**
 * The logs of `sidetrace serve PATH` as a tree. There is one address: without a query it gives the files that the
 * server's walk chose, as JSON, and with `?path=&from=&to=` some bytes of one of them.
 */

import { SidetraceError } from '../api.js'
import { messageOf } from '../wasm/bindings.js'
import type { Packing } from './content.js'
import type { ChosenFile, FolderNode, Snapshot, Stamp } from './tree.js'

export interface ServedFile extends Omit<ChosenFile, 'node'> {
  /** How it is now, or why it cannot be opened. */
  state: (Stamp & { packing?: Packing | undefined }) | { error: string }
}

/** All the files that one poll opens share one request. */
const FRESH_MS = 400

export async function servedFolder(address: URL): Promise<FolderNode> {
  let files = new Map<string, ServedFile>()
  let etag = ''
  let request: Promise<void> | undefined
  let staleAt = 0

  const fetchFiles = async () => {
    const response = await fetch(address, { cache: 'no-store', headers: etag ? { 'if-none-match': etag } : {} })
    if (response.status !== 304) {
      if (!response.ok) throw new Error(await response.text())
      const listed: ServedFile[] = await response.json()
      files = new Map(listed.map((file) => [file.path, file]))
      etag = response.headers.get('etag') ?? ''
    }
    staleAt = performance.now() + FRESH_MS
  }
  const refresh = async () => {
    if (performance.now() < staleAt) return
    request ??= fetchFiles().finally(() => {
      request = undefined
    })
    await request
  }
  const open = async (path: string): Promise<Snapshot> => {
    await refresh()
    const { state = { error: 'it is gone' } } = files.get(path) ?? {}
    if ('error' in state) throw new Error(state.error)
    const { packing, ...stamp } = state
    const url = new URL(`?${new URLSearchParams({ path })}`, address).href
    return { ...stamp, content: { kind: 'url', url, packing } }
  }
  const chosen = async () => {
    await refresh()
    return [...files.values()].map(({ path, format, group }): ChosenFile => {
      const name = path.slice(path.lastIndexOf('/') + 1)
      return { path, format, group, node: { isFolder: false, name, canReopen: true, open: () => open(path) } }
    })
  }

  await refresh().catch((error) => {
    const message = `The logs could not be listed (${messageOf(error).trim()}). Is \`sidetrace serve\` still running?`
    throw new SidetraceError('not-found', message)
  })
  return { isFolder: true, name: 'served', canReopen: true, list: () => [], chosen }
}

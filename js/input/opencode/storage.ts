/** The sessions in the `storage` folder of OpenCode up to 1.1, which has a file for each session, message and part. */

import { messageOf } from '../../wasm/bindings.js'
import { type Files, readRange } from '../content.js'
import type { FileNode, FolderNode, TreeNode } from '../tree.js'
import type { Document, Layout, Message, SessionInfo } from './stored.js'

export interface Storage {
  layout: Layout
  /** Why some of it could not be read. */
  damage: string | undefined
}

export async function readStorage(listing: TreeNode[], files: Files | undefined): Promise<Storage> {
  const top = byName(listing)
  const below = async (name: string) => byName((await top.get(name)?.list()) ?? [])
  const [projects, messageFolders, partFolders] = [await below('session'), await below('message'), await below('part')]
  let damage: string | undefined

  const infos = new Map<string, SessionInfo>()
  for (const project of projects.values()) {
    for (const file of await documentsIn(project, 'ses_')) {
      try {
        infos.set(idOf(file), sessionInfo(idOf(file), await (await open(file, files)).read()))
      } catch (error) {
        // The parser's message may quote the file.
        damage ??= `${file.name}: ${error instanceof SyntaxError ? 'it is cut short or is not JSON' : messageOf(error)}`
      }
    }
  }

  const message = (file: FileNode): Message => ({
    id: idOf(file),
    created: 0,
    open: async () => {
      const parts = await documentsIn(partFolders.get(idOf(file)), 'prt_')
      return { info: await open(file, files), parts: await Promise.all(parts.map((part) => open(part, files))) }
    },
  })
  const layout: Layout = new Map()
  for (const id of [...infos.keys(), ...messageFolders.keys()].filter((id) => id.startsWith('ses_'))) {
    const messages = async () => (await documentsIn(messageFolders.get(id), 'msg_')).map(message)
    layout.set(id, { info: infos.get(id) ?? { id }, messages })
  }
  return { layout, damage }
}

function byName(listing: TreeNode[]): Map<string, FolderNode> {
  return new Map(listing.flatMap((node) => (node.isFolder ? [[node.name, node]] : [])))
}

function idOf(file: FileNode): string {
  return file.name.slice(0, -'.json'.length)
}

/** In the order of their ids, which is the order that they were made in. */
async function documentsIn(folder: FolderNode | undefined, prefix: string): Promise<FileNode[]> {
  const isDocument = (node: TreeNode): node is FileNode =>
    !node.isFolder && node.name.startsWith(prefix) && node.name.endsWith('.json')
  return ((await folder?.list()) ?? []).filter(isDocument).sort((a, b) => (a.name < b.name ? -1 : 1))
}

async function open(file: FileNode, files: Files | undefined): Promise<Document> {
  const { size, modified, content } = await file.open()
  const read = async () => {
    const bytes = await readRange(content, 0, size, files)
    if (bytes.length < size) throw new Error(`${file.name} changed while it was being read`)
    return bytes
  }
  return { size, modified, read }
}

/** Without the rest of the file, which can hold the address of a shared copy. */
function sessionInfo(id: string, bytes: Uint8Array): SessionInfo {
  const { parentID, title, directory, version, agent, time }: SessionInfo = JSON.parse(new TextDecoder().decode(bytes))
  return { id, parentID, title, directory, version, agent, time }
}

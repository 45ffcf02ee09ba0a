/** Folders and files, whether they are on a disk, in a drop, in a list or in a zip. */

import type { PlainFolder } from '../wasm/bindings.js'
import type { Content } from './content.js'

export type TreeNode = FolderNode | FileNode

export interface FolderNode {
  isFolder: true
  name: string
  /** Listing it again, or opening its files again, shows what has changed. */
  canReopen: boolean
  list(): TreeNode[] | Promise<TreeNode[]>
  /** In place of a listing, for a folder that another process has walked: all the logs below it. */
  chosen?(): Promise<ChosenFile[]>
  /** The same, opened, if it can be had much sooner than by listing. `path` is the folder's own. */
  walked?(path: string, owner: number | undefined): (ChosenFile & { state: Snapshot })[] | undefined
  /** As the addon takes it. */
  plain?(path: string, owner: number | undefined): PlainFolder | undefined
}

export interface ChosenFile {
  path: string
  format: number
  /** The key of its group. */
  group: string
  node: FileNode
}

export interface FileNode {
  isFolder: false
  name: string
  canReopen: boolean
  /** Reads no content. */
  open(): Snapshot | Promise<Snapshot>
}

/** What tells, without reading a file, whether it has changed. */
export interface Stamp {
  size: number
  modified: number
  /** The inode, where there is one. A file that replaces another by a rename may have its size and time. */
  identity?: number | undefined
}

export interface Snapshot extends Stamp {
  content: Content
}

export function isSameFile(before: Stamp, now: Stamp): boolean {
  return before.size === now.size && before.modified === now.modified && before.identity === now.identity
}

/** Whether it is worth trying to go on where the last read stopped. */
export function hasGrown(before: Stamp, now: Stamp): boolean {
  return now.size > before.size && before.identity === now.identity
}

export function snapshotOf(blob: Blob): Snapshot {
  return { size: blob.size, modified: (blob as Partial<File>).lastModified ?? 0, content: { kind: 'blob', blob } }
}

export function fixedFolder(name: string, children: TreeNode[]): FolderNode {
  return { isFolder: true, name, canReopen: false, list: () => children }
}

/** The top of the tree that some paths make. Of two files with one path, both are kept. */
export function treeOf(files: Iterable<[path: string, open: FileNode['open']]>): TreeNode[] {
  const top: TreeNode[] = []
  let folders = new Map<string, TreeNode[]>()
  let taken = new Set<string>()
  for (const [path, open] of files) {
    if (taken.has(path)) [folders, taken] = [new Map(), new Set()]
    taken.add(path)
    const parts = path.split('/').filter((part) => part !== '' && part !== '.')
    const name = parts.pop()
    let [siblings, folderPath] = [top, '']
    for (const part of parts) {
      folderPath += `${part}/`
      let children = folders.get(folderPath)
      if (!children) {
        children = []
        folders.set(folderPath, children)
        siblings.push(fixedFolder(part, children))
      }
      siblings = children
    }
    if (name) siblings.push({ isFolder: false, name, canReopen: false, open })
  }
  return top
}

/** Drops, handles and entries as trees. */

import { badInput, type FileAccess } from '../input/capture.js'
import { servedFolder } from '../input/served.js'
import { snapshotOf, type TreeNode } from '../input/tree.js'
import type { Wasm } from '../wasm/bindings.js'

type Native = FileSystemHandle | FileSystemEntry
type Captured = Native | File | URL | null

interface DropItem extends DataTransferItem {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>
}

export const capture: FileAccess['capture'] = (sources) => {
  const captured = sources.flatMap((source): (Captured | Promise<Captured>)[] => {
    if (typeof DataTransfer !== 'undefined' && source instanceof DataTransfer) {
      return [...source.items].filter((item) => item.kind === 'file').map(captureItem)
    }
    if (source instanceof URL || isNative(source)) return [source]
    throw badInput(source, 'a drop, a file system handle or entry, or files (a path works only in Node)')
  })
  return async (wasm) => {
    const items = (await Promise.all(captured)).filter((item) => item !== null)
    return Promise.all(
      items.map((item) =>
        item instanceof URL ? servedFolder(item) : item instanceof Blob ? item : nodeOf(wasm, item),
      ),
    )
  }
}

/**
 * Entries work in every browser and list every name. Handles leave some names out and are refused for some folders,
 * so they are used only from file://, where Chromium's entries fail.
 */
function captureItem(item: DropItem): Captured | Promise<Captured> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()]
  if (!entry) return file
  if (location.protocol !== 'file:' || !item.getAsFileSystemHandle) return entry
  return item.getAsFileSystemHandle().then(
    (handle) => handle ?? entry,
    () => entry,
  )
}

function isNative(source: unknown): source is Native {
  return (
    typeof source === 'object' && source !== null && 'name' in source && ('kind' in source || 'isDirectory' in source)
  )
}

function nodeOf(wasm: Wasm, native: Native): TreeNode {
  const { name } = native
  if ('kind' in native ? native.kind === 'directory' : native.isDirectory) {
    const list = async () =>
      ((await wasm.bindings.listFolder?.(native)) ?? []).map((child: Native) => nodeOf(wasm, child))
    return { isFolder: true, name, canReopen: true, list }
  }
  return {
    isFolder: false,
    name,
    canReopen: true,
    open: async () => snapshotOf((await wasm.bindings.openFile?.(native)) as File),
  }
}

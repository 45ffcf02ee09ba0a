/** Turns whatever the caller passed into the top of a tree. */

import { type Input, SidetraceError, type Source } from '../api.js'
import type { Wasm } from '../wasm/bindings.js'
import type { Files } from './content.js'
import { snapshotOf, type TreeNode, treeOf } from './tree.js'

/** How a browser or Node gets at files. */
export interface FileAccess {
  /** Takes hold of sources that are not Blobs at once, and gives what opens them later. */
  capture(sources: readonly Exclude<Source, Blob>[]): (wasm: Wasm) => Promise<(TreeNode | Blob)[]>
  files?: Files
}

/** The things that the user chose. Where names repeat, the later ones get a top of their own under `2/` and so on. */
export interface Top {
  prefix: string
  nodes: TreeNode[]
}

/** Must be called before the first `await`, since a browser empties a drop once its event is over. */
export function capture(platform: FileAccess, input: Input): (wasm: Wasm) => Promise<Top[]> {
  const sources = ([] as Source[])
    .concat(input)
    .flatMap((source): Source[] => (isFileList(source) ? [...source] : [source]))
  const openOthers = platform.capture(sources.filter((source): source is Exclude<Source, Blob> => !isBlob(source)))
  return async (wasm) => {
    const opened = [...(await openOthers(wasm)), ...sources.filter(isBlob)]
    const blobs = opened.filter(isBlob)
    const nodes = opened.filter((item): item is TreeNode => !isBlob(item))
    const paths = await Promise.all(blobs.map(pathOf))
    const loose = treeOf(blobs.map((blob, at) => [paths[at] ?? '', () => snapshotOf(blob)]))
    return tops((await Promise.all([...nodes, ...loose].map((node) => unpack(platform, node)))).flat())
  }
}

export function badInput(source: unknown, expected: string): SidetraceError {
  const found = typeof source === 'object' && source ? (source.constructor?.name ?? 'an object') : String(source)
  return new SidetraceError('bad-input', `Expected ${expected}, but got ${found}.`)
}

const isBlob = (source: unknown): source is Blob => source instanceof Blob
const isFileList = (source: unknown): source is FileList =>
  typeof FileList !== 'undefined' && source instanceof FileList

/** A Blob has no name, so its first bytes stand in. */
async function pathOf(blob: Blob): Promise<string> {
  const { webkitRelativePath, name } = blob as Partial<File>
  const path = webkitRelativePath || name
  if (path) return path
  const start = await blob.slice(0, 2).text()
  return start === 'PK' ? 'input.zip' : start.startsWith('<') ? 'input.html' : 'input.json'
}

async function unpack(platform: FileAccess, node: TreeNode): Promise<TreeNode[]> {
  if (node.isFolder || !/\.zip$/i.test(node.name)) return [node]
  const { openZip } = await import('./zip.js')
  return openZip(node.name, await node.open(), platform.files)
}

function tops(nodes: TreeNode[]): Top[] {
  const found: Top[] = []
  const uses = new Map<string, number>()
  for (const node of nodes) {
    const at = uses.get(node.name) ?? 0
    uses.set(node.name, at + 1)
    found[at] ??= { prefix: at === 0 ? '' : `${at + 1}/`, nodes: [] }
    found[at].nodes.push(node)
  }
  return found
}

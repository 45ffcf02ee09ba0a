/** Turns whatever the caller passed into the top of a tree. */

import { type Input, SidetraceError, type Source } from '../api.js'
import type { Wasm } from '../wasm/bindings.js'
import type { Files } from './content.js'
import { withOpenCodeStores } from './opencode/index.js'
import { isArchive } from './packing.js'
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

const TAR_MARK_AT = 257
const MARKS = [
  ['PK', '.zip'],
  ['<', '.html'],
  ['SQLite format 3\0', '.db'],
  ['\x1f\x8b', '.json.gz'],
  ['\x28\xb5\x2f\xfd', '.json.zst'],
] as const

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
    const given = [...nodes, ...loose]
    const [first] = given
    if (first && given.every((node) => isArchive(node) && !isZip(node))) {
      const kind = /\.(tar|tar\.\w+|tgz)$/i.test(first.name) ? 'a tar archive' : 'an archive of a kind'
      throw new SidetraceError('bad-archive', `${first.name} is ${kind} that sidetrace cannot open. Unpack it first.`)
    }
    const unzipped = (await Promise.all(given.map((node) => unzip(platform, node)))).flat()
    return tops(unzipped).map(({ prefix, nodes }) => ({ prefix, nodes: withOpenCodeStores(nodes, platform.files) }))
  }
}

export function badInput(source: unknown, expected: string): SidetraceError {
  const found = typeof source === 'object' && source ? (source.constructor?.name ?? 'an object') : String(source)
  return new SidetraceError('bad-input', `Expected ${expected}, but got ${found}.`)
}

const isZip = (node: TreeNode) => /\.zip$/i.test(node.name)
const isBlob = (source: unknown): source is Blob => source instanceof Blob
const isFileList = (source: unknown): source is FileList =>
  typeof FileList !== 'undefined' && source instanceof FileList

async function pathOf(blob: Blob): Promise<string> {
  const { webkitRelativePath, name } = blob as Partial<File>
  return webkitRelativePath || name || `input${await endingOf(blob)}`
}

/** For bytes that have no name: the ending that a file of them would have. */
export async function endingOf(blob: Blob): Promise<string> {
  const start = String.fromCharCode(...new Uint8Array(await blob.slice(0, TAR_MARK_AT + 5).arrayBuffer()))
  if (start.startsWith('ustar', TAR_MARK_AT) && start.includes('\0')) return '.tar'
  return MARKS.find(([mark]) => start.startsWith(mark))?.[1] ?? '.json'
}

async function unzip(platform: FileAccess, node: TreeNode): Promise<TreeNode[]> {
  if (node.isFolder || !isZip(node)) return [node]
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

/** A zip as a tree. Only its directory is read here; a wanted file is inflated as a stream when its turn comes. */

import { configure, type FileEntry, Reader, ZipReader } from '@zip.js/zip.js/lib/zip-core-custom.js'
import { SidetraceError } from '../api.js'
import { messageOf } from '../wasm/bindings.js'
import { chunksOf, type Files, readRange } from './content.js'
import { MAX_UNPACKED_GIB } from './packing.js'
import { fixedFolder, type Snapshot, type TreeNode, treeOf } from './tree.js'
import { MAX_FILES, tooManyFiles } from './walk.js'

/** Stored and Deflate. */
const METHODS = [0, 8]
const OTHER_METHODS: Record<number, string> = { 9: 'Deflate64', 12: 'bzip2', 14: 'LZMA', 93: 'Zstandard', 95: 'XZ' }

/** The archive's bytes could not be had, which says nothing about them. */
class ReadFailure extends Error {}

class SnapshotReader extends Reader<Snapshot> {
  readonly #read: (offset: number, length: number) => Promise<Uint8Array>

  constructor(snapshot: Snapshot, files: Files | undefined) {
    super(snapshot)
    this.size = snapshot.size
    this.#read = (offset, length) =>
      readRange(snapshot.content, offset, length, files).catch((error) => {
        throw new ReadFailure(messageOf(error))
      })
  }

  override readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    return this.#read(offset, length)
  }
}

export async function openZip(name: string, snapshot: Snapshot, files: Files | undefined): Promise<TreeNode[]> {
  configure({ useWebWorkers: false, useCompressionStream: true })
  const refusal = (reason: string) => new SidetraceError('bad-archive', `${name} ${reason}`)
  const entries: FileEntry[] = []
  let unpacked = 0
  try {
    for await (const entry of new ZipReader(new SnapshotReader(snapshot, files)).getEntriesGenerator()) {
      if (entry.directory || entry.symlink) continue
      if (entry.encrypted) throw refusal('is encrypted. Unpack it, and use the folder.')
      unpacked += entry.uncompressedSize
      if (unpacked > MAX_UNPACKED_GIB * 2 ** 30) {
        const message = `${name} unpacks to more than ${MAX_UNPACKED_GIB} GiB, the limit for a zip. Unpack it, and use the folder.`
        throw new SidetraceError('too-large', message)
      }
      if (entries.push(entry) > MAX_FILES) throw tooManyFiles()
    }
  } catch (error) {
    if (error instanceof ReadFailure) throw refusal(`could not be read: ${error.message}.`)
    throw error instanceof SidetraceError ? error : refusal(`is damaged or is not a zip archive (${messageOf(error)}).`)
  }

  const snapshotOf = (entry: FileEntry): Snapshot => ({
    size: entry.uncompressedSize,
    modified: entry.lastModDate.getTime(),
    content: { kind: 'stream', chunks: () => inflate(entry) },
  })
  // Windows PowerShell writes backslashes, against the format's rules.
  const tree = treeOf(entries.map((entry) => [entry.filename.replaceAll('\\', '/'), () => snapshotOf(entry)]))
  const top = tree.filter((node) => node.name !== '__MACOSX' && node.name !== '.DS_Store')
  // The contents of a folder were packed, so the archive stands for that folder.
  return top.length > 1 ? [fixedFolder(name.slice(0, -'.zip'.length), top)] : top
}

async function* inflate(entry: FileEntry): AsyncIterable<Uint8Array> {
  const method = entry.compressionMethod
  if (!METHODS.includes(method)) {
    const name = OTHER_METHODS[method] ?? `method ${method}`
    throw new Error(`the zip packs it with ${name}, which sidetrace cannot unpack. Unpack the zip, and use the folder.`)
  }
  let fail: (error: unknown) => void = () => {}
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      fail = (error) => controller.error(error)
    },
  })
  // The checksum is known only at the end, so the stream stays open until it has passed.
  entry
    .getData(writable, { checkCrc32: true, preventClose: true })
    .then(() => writable.close())
    .catch(fail)
  try {
    yield* chunksOf(readable)
  } catch (error) {
    throw error instanceof ReadFailure ? error : new Error(`it is damaged inside the zip (${messageOf(error)})`)
  }
}

/** Paths as trees. */

import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs'
import { basename, resolve, sep } from 'node:path'
import { SidetraceError } from '../api.js'
import { badInput, type FileAccess } from '../input/capture.js'
import { isDatabaseName } from '../input/opencode/index.js'
import type { FileNode, FolderNode, TreeNode } from '../input/tree.js'
import type { PlainFolder } from '../wasm/bindings.js'
import { plainError } from './files.js'
import { addon } from './module.js'

export const capture: FileAccess['capture'] = (sources) => {
  const paths = sources.map((source) => {
    if (typeof source !== 'string' || source === '')
      throw badInput(source === '' ? 'an empty one' : source, 'a path, a File or a Blob')
    return source
  })
  return async () => {
    const roots = [
      ...new Map(
        paths
          .map(root)
          .flatMap(withItsLog)
          .map((root) => [root.real, root]),
      ).values(),
    ]
    const disk = new Disk(roots.map(({ real }) => real))
    return roots.map(({ name, real, isFolder }) => (isFolder ? disk.folder(name, real) : file(name, real)))
  }
}

function root(path: string) {
  try {
    const stats = statSync(path)
    if (!stats.isDirectory() && !stats.isFile()) throw new Error('not a file or a folder')
    return { name: basename(resolve(path)) || 'root', real: realpathSync(path), isFolder: stats.isDirectory() }
  } catch (error) {
    throw new SidetraceError('not-found', `${path}: ${plainError(error).message}`)
  }
}

/** A database's latest changes are in a file beside it, which may also come and go while it is watched. */
function withItsLog(named: ReturnType<typeof root>) {
  if (named.isFolder || !isDatabaseName(named.name)) return [named]
  return [named, { name: `${named.name}-wal`, real: `${named.real}-wal`, isFolder: false }]
}

function file(name: string, path: string): FileNode {
  const open = () => {
    try {
      const { size, mtimeMs, ino } = statSync(path)
      // Rust cannot ask Windows for the number that Node gives there, and both must stamp a file alike.
      return {
        size,
        modified: mtimeMs,
        identity: process.platform === 'win32' ? undefined : ino,
        content: { kind: 'path' as const, path },
      }
    } catch (error) {
      throw plainError(error)
    }
  }
  return { isFolder: false, name, canReopen: true, open }
}

/** What the package's own walk unpacks, or takes for a database. The addon leaves a tree that has one to that. */
const SPECIAL_ENDINGS = [
  '.gz',
  '.zst',
  '.zip',
  '.tar',
  '.tgz',
  '.7z',
  '.rar',
  '.bz2',
  '.xz',
  '.lz4',
  '.br',
  '.db',
  'storage',
]

type Walked = [path: string, format: number, group: string, size: number, modified: number, identity: number | null]

function plain(place: string, path: string, owner: number | undefined): PlainFolder | undefined {
  return place.endsWith('storage') ? undefined : { place, path, owner, specialEndings: SPECIAL_ENDINGS }
}

function walked(folder: PlainFolder | undefined): ReturnType<NonNullable<FolderNode['walked']>> {
  const json = folder && addon()?.walk(folder)
  if (!json) return undefined
  return (JSON.parse(json) as Walked[]).map(([path, format, group, size, modified, identity]) => {
    const place = folder.place + path.slice(folder.path.length).replaceAll('/', sep)
    const state = { size, modified, identity: identity ?? undefined, content: { kind: 'path' as const, path: place } }
    return { path, format, group, state, node: file(path.slice(path.lastIndexOf('/') + 1), place) }
  })
}

const inside = (folder: string) => (folder.endsWith(sep) ? folder : folder + sep)
const overlap = (a: string, b: string) => inside(a).startsWith(inside(b)) || inside(b).startsWith(inside(a))

/** Tells whether a file really lies in or among these paths, wherever links lead. */
export function placeTest(paths: readonly string[]): (file: string) => boolean {
  const places = paths.map((path) => inside(realpathSync.native(path)))
  return (file) => {
    try {
      const real = inside(realpathSync.native(file))
      return places.some((place) => real.startsWith(place))
    } catch (error) {
      throw plainError(error)
    }
  }
}

/** Follows a link only to a place that is not reached otherwise, so that no folder is walked twice and loops end. */
class Disk {
  /** Each real place that is walked, and the link that leads there. */
  readonly #places: Map<string, string>

  constructor(roots: string[]) {
    this.#places = new Map(roots.map((root) => [root, '']))
  }

  folder(name: string, path: string): TreeNode {
    const list = () => {
      try {
        return readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
          this.#child(entry, inside(path) + entry.name),
        )
      } catch (error) {
        throw plainError(error)
      }
    }
    return {
      isFolder: true,
      name,
      canReopen: true,
      list,
      plain: (shown, owner) => plain(path, shown, owner),
      walked: (shown, owner) => walked(plain(path, shown, owner)),
    }
  }

  #child(entry: Dirent, path: string): TreeNode | [] {
    if (entry.isFile()) return file(entry.name, path)
    if (entry.isDirectory()) return this.folder(entry.name, path)
    if (!entry.isSymbolicLink()) return []
    try {
      const [real, stats] = [realpathSync(path), statSync(path)]
      if (stats.isFile()) return file(entry.name, real)
      if (!stats.isDirectory()) return []
      if (this.#places.get(real) !== path && [...this.#places.keys()].some((place) => overlap(place, real))) return []
      this.#places.set(real, path)
      return this.folder(entry.name, real)
    } catch {
      // It dangles or loops. If its name is a log's, failing to open it becomes the diagnostic.
      return file(entry.name, path)
    }
  }
}

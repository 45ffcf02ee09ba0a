/** Adds input to an open library, or leaves the library as it was. */

import { SidetraceError } from '../api.js'
import type { Top } from '../input/capture.js'
import { isSameFile, type TreeNode } from '../input/tree.js'
import type { LogFile } from '../input/walk.js'
import type { Linker } from './linker.js'
import type { Context, Loader, LoadOptions } from './loader.js'

interface Parts extends Context {
  loader: Loader
  linker: Linker
}

export async function addInput(parts: Parts, added: readonly Top[], options: LoadOptions): Promise<void> {
  const { engine, loader, linker } = parts
  const [openBefore, unlistedBefore] = [new Set(loader.files.keys()), new Set(loader.unlisted)]
  const tops = await place(parts, added)
  // A kept library takes over nothing until this has ended, so all of it can be taken back.
  await linker.whileLoading(async () => {
    try {
      const loaded = await loader.load(await loader.walker.survey(tops, true), options)
      const paths = [...loaded.values()].flat().map(({ path }) => path)
      if (!engine.order<boolean>({ hasSessionIn: { paths } })) throw noLogs(parts, paths, unlistedBefore)
      replace(parts, tops, loaded)
      loader.noteRoots(tops)
    } catch (error) {
      if (parts.signal.aborted) throw parts.signal.reason
      loader.close([...loader.files.keys()].filter((path) => !openBefore.has(path)))
      for (const path of loader.unlisted) if (!unlistedBefore.has(path)) loader.noteFolder(path, undefined)
      throw error
    } finally {
      if (!parts.signal.aborted) await loader.read()
    }
  })
}

/** Puts each new node in the place of its earlier self, or else in the first top where its name is free. */
async function place({ tops, loader }: Parts, added: readonly Top[]): Promise<Top[]> {
  const keysIn = async (node: TreeNode) =>
    (await loader.walker.survey([{ prefix: '', nodes: [node] }])).map(({ key }) => key)
  const isSame = async (before: TreeNode, now: TreeNode) => {
    if (!before.isFolder && !now.isFolder) return isSameFile(await before.open(), await now.open())
    const keys = new Set(await keysIn(before))
    return keys.size === 0 || (await keysIn(now)).some((key) => keys.has(key))
  }
  const placed: Top[] = []
  for (const node of added.flatMap(({ nodes }) => nodes)) {
    const namesake = (top: Top | undefined) => top?.nodes.find(({ name }) => name === node.name)
    for (let at = 0; ; at++) {
      const top = placed[at] ?? { prefix: at === 0 ? '' : `${at + 1}/`, nodes: [] }
      placed[at] = top
      const before = namesake(tops[at])
      if (namesake(top) || (before && !(await isSame(before, node).catch(() => false)))) continue
      top.nodes.push(node)
      break
    }
  }
  return placed
}

/** What was open under the same names, and is not there now, has been deleted. */
function replace({ tops, loader }: Parts, placed: readonly Top[], loaded: Map<string, LogFile[]>): void {
  const roots = placed.flatMap(({ prefix, nodes }) => nodes.map(({ name }) => `${prefix}${name}/`))
  const found = new Set([...loaded.values()].flat().map(({ path }) => path))
  const isReplaced = ({ path }: LogFile) => found.has(path) || roots.some((root) => path.startsWith(root))
  for (const [key, files] of loader.groups) {
    loader.close(files.filter((file) => isReplaced(file) && !found.has(file.path)).map(({ path }) => path))
    const others = files.filter((file) => !isReplaced(file))
    if (others.length > 0) loader.groups.set(key, others)
    else loader.groups.delete(key)
  }
  for (const [key, files] of loaded) loader.groups.set(key, [...(loader.groups.get(key) ?? []), ...files])
  for (const [at, { prefix, nodes }] of placed.entries()) {
    const others = tops[at]?.nodes.filter((before) => !nodes.some(({ name }) => name === before.name)) ?? []
    tops[at] = { prefix, nodes: [...others, ...nodes] }
  }
}

function noLogs({ linker, loader, wasm }: Parts, paths: string[], unlistedBefore: Set<string>): SidetraceError {
  const own = new Set([...paths, ...[...loader.unlisted].filter((path) => !unlistedBefore.has(path))])
  const cause = linker.withText
    .totals()
    .diagnostics.find(({ path, severity }) => severity === 'error' && own.has(path ?? ''))
  return new SidetraceError('no-logs', cause ? `${cause.path}: ${cause.message}` : wasm.noLogsMessage())
}

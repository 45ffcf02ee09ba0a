/** The walk by itself: which files would be read, without reading any. */

import { basename, dirname } from 'node:path'
import type { Input, Source } from '../api.js'
import { capture, type Top } from '../input/capture.js'
import type { Files } from '../input/content.js'
import { fixedFolder } from '../input/tree.js'
import { type LogFile, snapshotIn, Walker } from '../input/walk.js'
import { instantiate } from '../wasm/bindings.js'
import { Handouts } from './handouts.js'
import { platform } from './platform.js'

export interface ListedLog extends LogFile {
  group: string
}

async function startWalk(input: Input, files = platform.files): Promise<{ walker: Walker; tops: Top[] }> {
  const wasm = instantiate(await platform.compile())
  const walker = new Walker(wasm, platform.pause, new AbortController().signal, () => {})
  return { walker, tops: await capture({ ...platform, files }, input)(wasm) }
}

/**
 * Gives a function that lists the logs, opened, as they are at each call. Rejects as `open` does for a bad path.
 * `files` reads the zips and the stores that logs are taken out of.
 */
export async function logLister(paths: readonly string[], files?: Files): Promise<() => Promise<ListedLog[]>> {
  const { walker, tops } = await startWalk(paths, files)
  return async () => {
    const logs: ListedLog[] = []
    for (const group of await walker.survey(tops)) {
      for (const file of await walker.expand(group)) logs.push({ ...file, group: group.key })
    }
    return logs
  }
}

/** The first format looks for saved reports in a folder by opening files that may as well be anything else. */
function isGuess({ format, path }: LogFile): boolean {
  return format === 0 && path.includes('/')
}

/** The real paths of the logs in or among these paths. A log inside a zip has none. */
export async function diskPathsOf(paths: readonly string[]): Promise<string[]> {
  const logs = await (await logLister(paths))()
  const contents = logs.filter((log) => !isGuess(log)).map((log) => snapshotIn(log)?.content)
  return contents.flatMap((content) => (content?.kind === 'path' ? [content.path] : []))
}

/** Whether a walk of its own folder would choose this file. No other folder is listed. */
export async function isChosenBeside(path: string): Promise<boolean> {
  const { walker, tops } = await startWalk([dirname(path)])
  const folder = tops[0]?.nodes[0]
  if (!folder?.isFolder) return false
  const children = (await folder.list()).map((node) => (node.isFolder ? fixedFolder(node.name, []) : node))
  const groups = await walker.survey([{ prefix: '', nodes: [fixedFolder(folder.name, children)] }])
  const name = basename(path).replace(/\.(gz|zst)$/i, '')
  return groups.some(({ files }) => files.some((file) => file.node.name === name && !isGuess(file)))
}

/** Whether a file or folder has anything in it that a format knows by its content. It stops at the first. */
export async function holdsLog(source: Source): Promise<boolean> {
  const [{ walker, tops }, handouts] = [await startWalk(source), new Handouts()]
  for (const group of await walker.survey(tops)) {
    for (const log of await walker.expand(group)) {
      const snapshot = snapshotIn(log)
      if (!snapshot || snapshot.content.packing === 'archive') continue
      if (await handouts.of(log, snapshot).catch(() => undefined)) return true
    }
  }
  return false
}

/** Opens a library for a question about some of its sessions. */

import type { LibraryView } from '../api.js'
import { type Group, snapshotIn } from '../input/walk.js'
import type { SessionSummary } from '../model.js'
import type { Reach } from '../wasm/boundary.js'
import { readCandidates, type Wanted } from './candidates.js'
import type { Parts } from './library.js'
import type { LoadOptions } from './loader.js'

export interface Only extends Wanted {
  /** The sessions that are wanted of those in the view, newest first. It throws if one that is named is not there. */
  choose(view: LibraryView): readonly SessionSummary[]
}

export async function readOnly(parts: Parts, surveyed: Group[], only: Only, options: LoadOptions): Promise<void> {
  const { engine, linker, loader, platform } = parts
  const groups: Group[] = []
  await loader.walker.each(surveyed, (group) => {
    if (group.folders.length === 0 && group.files.every((file) => file.state)) return void groups.push(group)
    return loader.walker.expand(group).then((files) => void groups.push({ ...group, files, folders: [] }))
  })
  const files = groups.flatMap((group) => group.files)
  const glimpses = platform.glimpse?.(files.map((file) => ({ ...file, content: snapshotIn(file)?.content }))) ?? []
  const byFile = new Map(files.map((file, at) => [file, glimpses[at] ?? 'unknown']))
  const byGroup = groups.map((group) => group.files.map((file) => byFile.get(file) ?? 'unknown'))

  await readCandidates(groups, byGroup, only, {
    async read(some) {
      await loader.load(some, options)
      linker.link(Number.POSITIVE_INFINITY)
    },
    choose() {
      try {
        return only.choose(linker.withText)
      } catch {
        return undefined
      }
    },
    reach: (ids) => engine.order<Reach>({ reach: { ids } }),
  })
}

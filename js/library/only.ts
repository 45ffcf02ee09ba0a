/** Opens a library for a question about some of its sessions. src/pipeline/candidates.rs says which logs that takes. */

import type { LibraryView } from '../api.js'
import type { Group } from '../input/walk.js'
import type { SessionSummary } from '../model.js'
import type { Parts } from './library.js'
import type { LoadOptions } from './loader.js'

export interface Only {
  last?: number | undefined
  since?: number | undefined
  until?: number | undefined
  idStarts?: string[] | undefined
  isInProject?: ((project: string) => boolean) | undefined
  /** The sessions that are wanted of those in the view, newest first. It throws if one that is named is not there. */
  choose(view: LibraryView): readonly SessionSummary[]
}

export async function readOnly(parts: Parts, groups: Group[], only: Only, options: LoadOptions): Promise<void> {
  const { engine, linker, loader } = parts
  for (const group of groups) for (const file of await loader.walker.expand(group)) loader.offer(file, group.key)
  const { since, until, idStarts, isInProject } = only
  const projects = isInProject && engine.order<string[]>({ offeredProjects: {} }).filter(isInProject)
  // The engine counts in 32 bits.
  const wanted = { last: only.last && Math.min(only.last, 2 ** 31), since, until, idStarts, projects }

  let chosen: string[] | undefined
  while (engine.order<boolean>({ openCandidates: { wanted, chosen } })) {
    await loader.load([], options)
    linker.link(Number.POSITIVE_INFINITY)
    try {
      chosen = only.choose(linker.withText).map(({ id }) => id)
    } catch {
      chosen = undefined
    }
  }
}

/** "Hide text" shows the package's own figures without text, so there is one list of private fields, not two. */

import type { Library, SessionSummary } from 'sidetrace'
import { cached } from '../lib/collections.js'

const projectNumbers = new Map<string, number>()

/** The library, with its figures taken from `withoutText`. Projects are numbered, so that their groups stay. */
export const libraryWithoutText = cached((library: Library): Library => {
  const view = library.withoutText
  const shown = new WeakMap<SessionSummary, SessionSummary>()
  const summaries = () => {
    const projects = new Map(library.summaries.map(({ id, project }) => [id, project]))
    return view.summaries.map((bare) => {
      const project = projects.get(bare.id)
      if (!shown.has(bare)) shown.set(bare, { ...bare, project: project ? projectWithoutText(project) : null })
      return shown.get(bare)
    })
  }
  return new Proxy(library, {
    get(_, key) {
      if (key === 'summaries') return summaries()
      const owner = key in view ? view : library
      const member: unknown = Reflect.get(owner, key)
      return member instanceof Function ? member.bind(owner) : member
    },
  })
})

export function projectWithoutText(project: string): string {
  if (!projectNumbers.has(project)) projectNumbers.set(project, projectNumbers.size + 1)
  return `Project ${projectNumbers.get(project)}`
}

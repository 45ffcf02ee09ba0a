/** Models, projects and paths, made short enough to read. */

import { UNKNOWN } from './numbers.js'

/** A model's id without its vendor and date. */
export function shortModel(model: string | null): string {
  return model?.replace(/^.*claude-|-\d{8}(-v\d.*)?$/g, '') ?? UNKNOWN
}

export function projectName(project: string | null): string {
  return project?.split(/[\\/]/).findLast(Boolean) ?? project ?? 'No project'
}

/** A path inside the project, from there. Any other text stays as it is. */
export function relativePath(path: string, project: string | null | undefined): string {
  const root = project?.replace(/[\\/]+$/, '')
  if (!root) return path
  // Windows takes either slash and any case.
  const isWindows = /^([a-z]:|\\\\)/i.test(root)
  const comparable = (text: string) => (isWindows ? text.replaceAll('\\', '/').toLowerCase() : text)
  if (comparable(path.slice(0, root.length + 1)) === comparable(`${root}/`)) return path.slice(root.length + 1) || '.'
  return comparable(path) === comparable(root) ? '.' : path
}

/** At most `length` characters. The middle goes, since a path's last name says most; that is kept whole if it fits. */
export function cutMiddle(text: string, length: number): string {
  const characters = text.length > length ? [...text] : []
  if (characters.length <= length) return text
  const room = Math.max(length - 1, 0)
  const lastName = characters.length - characters.findLastIndex((character) => character === '/' || character === '\\')
  const end = Math.max(Math.ceil(room / 2), lastName <= room ? lastName : 0)
  return `${characters.slice(0, room - end).join('')}…${characters.slice(characters.length - end).join('')}`
}

/** What a tool call worked on, as a list shows it. */
export function shortTarget(target: string, project: string | null | undefined, length: number): string {
  return cutMiddle(relativePath(target, project), length)
}

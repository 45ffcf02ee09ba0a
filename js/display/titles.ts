/** Titles and projects, written so that those in one list can be told apart. */

import { projectName } from './names.js'

/** A title in a list. `lead` is what several others begin with too, and `detail` is there if `text` still repeats. */
export interface ListedTitle {
  lead: string
  text: string
  detail: string | null
}

/** So many titles must share an opening such as "Implement the following plan:" for it to be set aside. */
const LEAST_SHARERS = 3
const LEAST_LEAD_WORDS = 3
/** Titles that agree this far look the same in a column. */
const ALIKE_LENGTH = 40

/** An excerpt, which is on one line, without its Markdown marks. Globs, `snake_case` and `#12` stay as they are. */
export function withoutMarkdown(text: string): string {
  const plain = text
    .replace(/\*\*(?=[^\s/*])(.+?)(?<=[^\s/])\*\*/g, '$1')
    .replace(/\[([^\][]+)\]\([^\s()]+\)/g, '$1')
    .replace(/`+/g, '')
    .replace(/(^|[:.!?])\s*(?:--- )?(?<!\S)#{1,6} /g, '$1 ')
    .replace(/ (?:--- )?#{2,6} /g, ' · ')
    .trim()
  return plain || text
}

/** In the order of `sessions`. `result` is the start of what the main agent said last. */
export function listedTitles(sessions: readonly { title: string; result: string | null }[]): ListedTitle[] {
  const titles = sessions.map(({ title }) => withoutMarkdown(title))
  const sharers = countOf(titles.flatMap(openingsOf))
  const listed = titles.map((title): ListedTitle => {
    const lead = openingsOf(title).findLast((opening) => (sharers.get(opening) ?? 0) >= LEAST_SHARERS) ?? ''
    return { lead, text: title.slice(lead.length), detail: null }
  })
  const startOf = ({ text }: ListedTitle) => text.slice(0, ALIKE_LENGTH)
  const [wholes, starts] = [countOf(listed.map(({ text }) => text)), countOf(listed.map(startOf))]
  const agreed = new Map<string, string>()
  for (const title of listed) agreed.set(startOf(title), sharedStart(agreed.get(startOf(title)), title.text))

  return listed.map((title, at) => {
    if (starts.get(startOf(title)) === 1) return title
    const result = sessions[at]?.result
    const ending = title.text.slice((agreed.get(startOf(title))?.lastIndexOf(' ') ?? -1) + 1)
    const detail = wholes.get(title.text) === 1 ? `…${ending}` : result && withoutMarkdown(result)
    return { ...title, detail: detail || null }
  })
}

/** Each project's folder name, with as many of its parents as tell it from the others. */
export function projectNames(projects: Iterable<string>): Map<string, string> {
  const names = new Map([...projects].map((project) => [project, projectName(project)]))
  for (let depth = 2; ; depth++) {
    const uses = countOf([...names.values()])
    const alike = [...names].filter(([project, name]) => uses.get(name) !== 1 && name !== project)
    if (alike.length === 0) return names
    for (const [project] of alike) {
      const folders = project.split(/[\\/]/).filter(Boolean)
      names.set(project, depth > folders.length ? project : folders.slice(-depth).join('/'))
    }
  }
}

/** Each start of a title that ends in a colon and has more after it. A short title has room for all of it. */
function openingsOf(title: string): string[] {
  if (title.length <= ALIKE_LENGTH) return []
  const openings = [...title.matchAll(/: (?=\S)/g)].map(({ index }) => title.slice(0, index + 2))
  return openings.filter((opening) => opening.trim().split(' ').length >= LEAST_LEAD_WORDS)
}

function sharedStart(known: string | undefined, text: string): string {
  if (known === undefined) return text
  let length = 0
  while (length < known.length && known[length] === text[length]) length++
  return known.slice(0, length)
}

function countOf(texts: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>()
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1)
  return counts
}

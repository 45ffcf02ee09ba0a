import type { ProfileRow } from 'sidetrace'
import { categoryName, sourceName } from '../lib/format.js'
import { Target } from '../ui/target.js'
import { Swatch } from './figures.js'

type Row = Pick<ProfileRow, 'category' | 'name' | 'target' | 'subject'>

/** The part of a starting prompt that no log itemises. */
export const UNNAMED_START = 'System prompt, tools and the rest'

/** These names say too little without their category. */
const LEADS: Partial<Record<Row['category'], string>> = { rebuild: 'Rebuilt ', agent: 'Reports of ', skill: 'Skill ' }

/** The parts of a response that are no call. */
export const WRITTEN = new Map([
  ['thinking', 'Thinking'],
  ['text', 'Replies'],
])

export function Source({ row, project }: { row: Row; project: string | null }) {
  return (
    <>
      <Swatch category={row.category} />
      <span class="name source-name" title={categoryName(row.category)}>
        {nameOf(row)}
      </span>
      {row.target && <Target text={row.target} project={project} />}
    </>
  )
}

export function nameOf(row: Row): string {
  const name = sourceName(row)
  if (name !== null && row.category === 'output') return WRITTEN.get(name) ?? `Calls of ${name}`
  if (name !== null) return `${LEADS[row.category] ?? ''}${name}`
  return row.category === 'start' && row.target === null ? UNNAMED_START : categoryName(row.category)
}

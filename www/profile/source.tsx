import type { ProfileRow } from 'sidetrace'
import { categoryName, sourceName } from '../lib/format.js'
import { Target } from '../ui/target.js'
import { Swatch } from './figures.js'

/** A row's name and target, or its category if it has neither. */
export function Source(props: {
  row: Pick<ProfileRow, 'category' | 'name' | 'target' | 'subject'>
  project: string | null
}) {
  const { row, project } = props
  const name = sourceName(row)
  const category = categoryName(row.category)
  return (
    <>
      <Swatch category={row.category} />
      <span class="name source-name">
        {row.category === 'rebuild' && name ? `Cache rebuilt ${name}` : (name ?? category)}
      </span>
      {row.target && <Target text={row.target} project={project} />}
    </>
  )
}

/** A row of skills, fitted to a width. Measuring every row would force a layout on each scroll, so it goes by the text. */

import type { SkillUse } from 'sidetrace'
import { groupBy, sum } from '../lib/collections.js'
import { cutMiddle } from '../lib/format.js'
import { SkillBadge } from './figures.js'

/** `uses` is 1 if left out. */
export type Badge = Pick<SkillUse, 'skill' | 'source' | 'ok'> & { uses?: number }

const CHAR_PX = 6.2
/** The icon, the padding and the gap. */
const FRAME_PX = 29
const TIMES_PX = 19
const REST_PX = 22
const LEAST_CHARS = 5

/** Names that are cut look alike, so those that do not fit whole are left out and counted. Only the first can be cut. */
export function SkillBadges({ uses, width }: { uses: readonly Badge[]; width: number }) {
  const all = merged(uses)
  const isTight = badgesWidth(all) > width
  const named = isTight ? withoutPlugins(all) : all.map((badge) => ({ ...badge, text: badge.skill }))
  let used = 0
  const shown = named.flatMap((badge, index) => {
    used += widthOf(badge, badge.text.length)
    const excessPx = used + (index < named.length - 1 ? REST_PX : 0) - width
    if (excessPx <= 0) return badge
    const fitting = badge.text.length - Math.ceil(excessPx / CHAR_PX)
    return index === 0 ? { ...badge, text: cutMiddle(badge.text, Math.max(fitting, LEAST_CHARS)) } : []
  })
  const rest = all.slice(shown.length).map(({ skill }) => skill)
  return (
    <span class="badges fitted">
      {shown.map(({ skill, text, source, ok, uses }) => (
        <SkillBadge key={`${source} ${ok} ${skill}`} name={skill} text={text} source={source} ok={ok} times={uses} />
      ))}
      {rest.length > 0 && (
        <span class="skill-rest" title={rest.join(', ')}>
          +{rest.length}
        </span>
      )}
    </span>
  )
}

/** The room in which no name is cut. */
export function badgesWidth(uses: readonly Badge[]): number {
  return sum(merged(uses), (badge) => widthOf(badge, badge.skill.length))
}

/** One badge for each skill and way of loading it. */
export function merged(uses: readonly Badge[]): Required<Badge>[] {
  return [...groupBy(uses, ({ source, ok, skill }) => `${source} ${ok} ${skill}`).values()].map((group) => ({
    ...group[0],
    uses: sum(group, ({ uses = 1 }) => uses),
  }))
}

/** The plugin's name goes first, since its skills all begin with it. It stays where it tells two skills apart. */
function withoutPlugins(all: readonly Required<Badge>[]) {
  const bare = (name: string) => name.replace(/^.*:(?=.)/, '')
  const namesakes = groupBy([...new Set(all.map(({ skill }) => skill))], bare)
  const isAlone = (skill: string) => namesakes.get(bare(skill))?.length === 1
  return all.map((badge) => ({ ...badge, text: isAlone(badge.skill) ? bare(badge.skill) : badge.skill }))
}

function widthOf({ uses }: Required<Badge>, chars: number): number {
  return FRAME_PX + chars * CHAR_PX + (uses > 1 ? TIMES_PX : 0)
}

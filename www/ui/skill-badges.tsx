/** A row of skills, fitted to a width. Measuring every row would force a layout on each scroll, so it goes by the text. */

import type { SkillUse } from 'sidetrace'
import { groupBy, sum } from '../lib/collections.js'
import { SkillBadge } from './figures.js'

/** `uses` is 1 if left out. */
export type Badge = Pick<SkillUse, 'skill' | 'source' | 'ok'> & { uses?: number }

const CHAR_PX = 6.2
/** The icon, the padding and the gap. */
const FRAME_PX = 29
const TIMES_PX = 19
const REST_PX = 22
/** A name that is cut shorter than this says nothing. */
const LEAST_CHARS = 8

/** Names are cut, the longest first, before any is left out and counted. */
export function SkillBadges({ uses, width }: { uses: readonly Badge[]; width: number }) {
  const all = merged(uses)
  const isTight = badgesWidth(all) > width
  // The plugin's name goes first, since its skills all begin with it.
  const named = all.map((badge) => ({ ...badge, text: isTight ? badge.skill.replace(/^.*:(?=.)/, '') : badge.skill }))
  let used = 0
  const shown = named.filter((badge, index) => {
    used += widthOf(badge, Math.min(badge.text.length, LEAST_CHARS))
    return index === 0 || used + (index < named.length - 1 ? REST_PX : 0) <= width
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

function widthOf({ uses }: Required<Badge>, chars: number): number {
  return FRAME_PX + chars * CHAR_PX + (uses > 1 ? TIMES_PX : 0)
}

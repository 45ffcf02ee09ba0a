/** How a cost, a fill, a status and a skill look, wherever they appear. Each says how sure it is. */

import type { Agent, Context, Cost, SkillSource, SkillUse } from 'sidetrace'
import { groupBy } from '../lib/collections.js'
import { classes, count, dollars, percent, tokens, UNKNOWN } from '../lib/format.js'
import { SKILL_SOURCES, WINDOW_SOURCES } from '../lib/labels.js'
import { Icon } from './icon.js'

export function Unknown({ why }: { why?: string }) {
  return (
    <span class="faint" title={why}>
      {UNKNOWN}
    </span>
  )
}

/** `inWords` writes "at least" and the estimate of what is missing, where a table has room only for a sign. */
export function Money({ cost, inWords = false }: { cost: Cost; inWords?: boolean }) {
  const isUnpriced = cost.unpricedModels.length > 0
  const doubts = [
    cost.isLowerBound && 'Some spend is missing from the logs.',
    cost.missingUsd != null && `Output that was never finalised cost about ${dollars(cost.missingUsd)} more.`,
    isUnpriced && `No price is known for ${cost.unpricedModels.join(', ')}.`,
  ].filter(Boolean)
  const title = ['An estimate at API prices, not a bill.', ...doubts].join(' ')
  if (cost.usd === 0 && doubts.length > 0) {
    return (
      <span class="faint" title={title}>
        {isUnpriced ? 'unpriced' : UNKNOWN}
      </span>
    )
  }
  return (
    <span title={title}>
      {doubts.length > 0 && <span class="bound">{inWords ? 'at least ' : '≥'}</span>}
      {dollars(cost.usd)}
      {inWords && (cost.missingUsd ?? 0) >= 0.01 && (
        <span class="bound"> + about {dollars(cost.missingUsd)} not logged</span>
      )}
    </span>
  )
}

export function windowNote({ windowTokens, windowSource }: Context): string {
  if (windowTokens === null) return 'The window of this model is not known'
  return `Window of ${tokens(windowTokens)}${windowSource ? `, ${WINDOW_SOURCES[windowSource]}` : ''}`
}

export function PeakFill({ context }: { context: Context | null }) {
  if (!context) return <Unknown />
  const { peakFill, peakTokens, isWindowAssumed, isEstimate } = context
  const title = `${isEstimate ? 'An estimated' : 'Peak of'} ${count(peakTokens)} tokens. ${windowNote(context)}.`
  const isRough = peakFill ? (isEstimate || isWindowAssumed) && peakFill.percent >= 1 : isEstimate
  return (
    <span class={classes('fill', peakFill && `tier-${peakFill.tier}`)} title={title}>
      {peakFill && <Bar share={peakFill.percent / 100} />}
      <span class="fill-value">
        {isRough && <span class="bound">~</span>}
        {peakFill ? percent(peakFill.percent) : tokens(peakTokens)}
      </span>
    </span>
  )
}

export function Bar({ share }: { share: number }) {
  return <span class="bar">{share > 0 && <span style={{ width: `${Math.min(share, 1) * 100}%` }} />}</span>
}

export function statusOf(agent: Agent) {
  return agent.isLive ? 'running' : agent.status
}

export function StatusIcon({ agent }: { agent: Agent }) {
  const status = statusOf(agent)
  return <Icon name={status === 'failed' ? 'error' : status} label={status} tone={status} />
}

/** `name` is the skill's whole name, where `text` is less than that. */
export function SkillBadge(props: { text: string; name?: string; source: SkillSource; times?: number; ok?: boolean }) {
  const { text, name = text, source, times = 1, ok = true } = props
  return (
    <span
      class={classes('skill', !ok && 'skill-failed')}
      title={`${name}: ${SKILL_SOURCES[source]}${ok ? '' : ', failed'}`}
    >
      <Icon name={source} label={ok ? source : `${source}, failed`} />
      <span class="clip">{text}</span>
      {times > 1 && <span>×{times}</span>}
    </span>
  )
}

/** The last badge may be clipped to this. */
const LEAST_BADGE_PX = 84

/** As many badges as fit in `width`, and a count of the rest. */
export function SkillBadges({ uses, width }: { uses: readonly SkillUse[]; width: number }) {
  const groups = [...groupBy(uses, (use) => `${use.source} ${use.ok} ${use.skill}`)]
  // Measuring every row would force a layout on each scroll, so the widths are estimated from the text.
  let used = 0
  const shown = groups.filter(([, group], index) => {
    const room = width - used - (index < groups.length - 1 ? 22 : 0)
    const needed = 28 + group[0].skill.length * 6 + (group.length > 1 ? 18 : 0)
    used += needed
    return index === 0 || room >= Math.min(needed, LEAST_BADGE_PX)
  })
  const rest = groups.slice(shown.length).map(([, [use]]) => use.skill)
  return (
    <span class="badges">
      {shown.map(([key, group]) => (
        <SkillBadge key={key} text={group[0].skill} source={group[0].source} ok={group[0].ok} times={group.length} />
      ))}
      {rest.length > 0 && (
        <span class="skill-rest" title={rest.join(', ')}>
          +{rest.length}
        </span>
      )}
    </span>
  )
}

/** Draws attention to a count of failures only if there are any. */
export function Failures({ value }: { value: number }) {
  return <span class={value > 0 ? 'error' : 'faint'}>{count(value)}</span>
}

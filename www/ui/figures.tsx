/** How a cost, a fill, a status and a skill look, wherever they appear. Each says how sure it is. */

import type { Agent, Cost, SkillSource } from 'sidetrace'
import { classes, count, dollars, UNKNOWN } from '../lib/format.js'
import { SKILL_SOURCES } from '../lib/labels.js'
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

/** Draws attention to a count of failures only if there are any. */
export function Failures({ value }: { value: number }) {
  return <span class={value > 0 ? 'error' : 'faint'}>{count(value)}</span>
}

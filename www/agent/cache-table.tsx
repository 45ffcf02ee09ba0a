import type { Agent, CacheRebuild } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { clock, count, dollars, duration, plural, tokens } from '../lib/format.js'
import { toRow } from '../state/route.js'
import { Section } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Figures } from './agent-tables.js'
import { causeOf } from './rebuilds.js'

const SHORT_LIFETIME_MS = 5 * 60_000

/** What advice about the cache rests on: the pauses between an agent's requests, its writes, and each rebuild. */
export function Cache({ agent }: { agent: Agent }) {
  const { cacheWrite5m = 0, cacheWrite1h = 0 } = agent.profile?.tokenClasses ?? {}
  const writes = [
    cacheWrite5m > 0 && `${dollars(cacheWrite5m)} at the five-minute price`,
    cacheWrite1h > 0 && `${dollars(cacheWrite1h)} at the one-hour price`,
  ].filter(Boolean)
  const pauses = pausesOf(agent)
  const long = pauses.filter((ms) => ms > SHORT_LIFETIME_MS)
  const longest = sorted(pauses, (ms) => ms).at(-1)
  const cells = (rebuild: CacheRebuild) => [
    <Go key="cause" class="line wraps" to={toRow(agent.id, rebuild.rowId)} title={causeOf(rebuild, agent)}>
      <time class="faint">{clock(rebuild.timestamp)}</time> <span class="clip">{causeOf(rebuild, agent)}</span>
    </Go>,
    tokens(rebuild.tokens),
    dollars(rebuild.extraUsd || null),
  ]
  return (
    <>
      {writes.length > 0 && longest !== undefined && (
        <Section title="Prompt cache">
          <p class="muted small">
            Writes cost {writes.join(' and ')}. Of {plural(pauses.length, 'pause')} between requests,{' '}
            {long.length > 0 ? count(long.length) : 'none'} lasted over five minutes. The longest was{' '}
            {duration(longest)}.
          </p>
        </Section>
      )}
      <Figures
        title="Cache rebuilds"
        heads={['Rebuilt', 'Tokens', 'Extra cost']}
        items={sorted(agent.cacheRebuilds, ({ extraUsd }) => extraUsd, true)}
        first={4}
        cells={cells}
      />
    </>
  )
}

function pausesOf({ requests }: Agent): number[] {
  const times = [...new Set(requests.startedAtMs)].filter((time) => time !== null).sort((a, b) => a - b)
  return times.slice(1).map((time, at) => time - (times[at] ?? time))
}

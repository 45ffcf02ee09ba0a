/** Beside an agent's context chart: what filled its context, and what its time went on. */

import type { Agent, Session } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { dollars, duration } from '../lib/format.js'
import { Split, Tokens } from '../profile/figures.js'
import { Source } from '../profile/source.js'
import { toRow } from '../state/route.js'
import { Section } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Figures } from './agent-tables.js'

const SOURCES = 6

export function LargestSources({ session, agent }: { session: Session; agent: Agent }) {
  if (!agent.profile) {
    return (
      agent.context && (
        <Section title="Largest sources">
          <p class="faint">This report was saved without a profile.</p>
        </Section>
      )
    )
  }
  const held = agent.profile.rows.filter(({ category, peakTokens }) => peakTokens > 0 && category !== 'unexplained')
  return (
    <Figures
      title="Largest sources"
      heads={['Source', 'At the peak', 'Cost']}
      items={sorted(held, ({ peakTokens }) => peakTokens, true)}
      first={SOURCES}
      cells={(row) => [
        <Go key="source" class="line" to={toRow(agent.id, row.rowId)}>
          <Source row={row} project={session.project} />
        </Go>,
        <Tokens key="tokens" value={row.peakTokens} isEstimate={row.estimatedTokens > row.tokens / 10} />,
        dollars(row.usd || null),
      ]}
    />
  )
}

export function TimeSplit({ agent: { time, kind } }: { agent: Agent }) {
  if (!time) return null
  const shares = [
    { name: 'model', amount: time.modelMs, tone: 'output', hint: 'Waiting for the model, retries included' },
    { name: 'tools', amount: time.toolsMs, tone: 'tool', hint: 'Running tools, with any wait for permission' },
    { name: 'waiting for agents', amount: time.agentsMs, tone: 'agent' },
    { name: 'compacting', amount: time.compactingMs, tone: 'summary' },
    { name: 'other', amount: time.otherMs, tone: 'start', hint: 'What the log does not explain' },
    { name: kind === 'main' ? 'waiting for you' : 'waiting for a message', amount: time.userMs, tone: 'unexplained' },
  ]
  return (
    shares.some(({ amount }) => amount > 0) && (
      <Section title="Time">
        <Split shares={shares} show={duration} />
      </Section>
    )
  )
}

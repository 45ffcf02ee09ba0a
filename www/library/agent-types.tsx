import type { AgentTypeTotal, Overview, SessionSummary } from 'sidetrace'
import { largest } from '../lib/collections.js'
import { count, cutMiddle, dollars, duration, knownUsd, percent, tokens } from '../lib/format.js'
import { here, navigate } from '../state/route.js'
import { Section } from '../ui/blocks.js'
import { Bar, Failures, Money, Unknown } from '../ui/figures.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { realValue } from './filter.js'
import { FullestLink } from './fullest.js'
import { OfferList } from './offer-list.js'

/** A type that only the library's other `sessions` started is not called unused. */
const CHAR_PX = 7

export function AgentTypes({ overview, sessions }: { overview: Overview; sessions: readonly SessionSummary[] }) {
  const started = new Set(sessions.flatMap(({ agentTypes }) => agentTypes))
  const unused = overview.unusedAgentTypes.filter(({ agentType }) => !started.has(agentType))
  return (
    <>
      <TypesTable types={overview.agentTypes} />
      {unused.length > 0 && (
        <Section title="On offer, never used">
          <OfferList offers={unused.map(({ agentType, sessions }) => ({ name: agentType, sessions }))} />
        </Section>
      )}
    </>
  )
}

function TypesTable({ types }: { types: readonly AgentTypeTotal[] }) {
  const most = largest(types, ({ cost }) => cost.usd)
  const figure = numberColumn<AgentTypeTotal>
  const failureRate = (rate: number) => <span class={rate > 0 ? 'error' : 'faint'}>{percent(rate * 100)}</span>
  const columns: Column<AgentTypeTotal>[] = [
    {
      title: 'Agent type',
      width: 110,
      grow: 1,
      rank: (type) => type.agentType,
      // A plugin's types differ at their ends.
      cell: ({ agentType }, width) => (
        <span class="name" title={agentType}>
          {cutMiddle(agentType, Math.floor((width - 24) / CHAR_PX))}
        </span>
      ),
    },
    figure('Sessions', 1100, (type) => type.sessionIds.length, count),
    figure('Agents', 760, (type) => type.agents, count),
    { ...figure('Runs', 440, (type) => type.runs, count), hint: 'Dispatches and resumes' },
    figure('Failure rate', 0, (type) => type.failureRate, failureRate),
    figure(
      'Interrupted',
      1000,
      (type) => type.interrupted,
      (value) => <Failures value={value} />,
    ),
    figure('Median time', 1200, (type) => type.medianDurationMs, duration),
    { ...figure('Median peak', 640, (type) => type.medianPeakTokens, tokens), hint: 'Peak context, in tokens' },
    {
      ...figure('Largest peak', 880, (type) => type.maxPeakTokens, tokens),
      hint: 'Peak context, in tokens',
      cell: ({ fullest }) =>
        fullest ? <FullestLink agent={fullest}>{tokens(fullest.peakTokens)}</FullestLink> : <Unknown />,
    },
    figure('Median cost', 500, (type) => type.medianUsd, dollars),
    { title: 'Share of cost', width: 130, from: 1340, cell: (type) => <Bar share={type.cost.usd / (most || 1)} /> },
    {
      title: 'Cost',
      width: 96,
      isNumber: true,
      rank: (type) => knownUsd(type.cost),
      cell: (type) => <Money {...type} />,
    },
  ]
  return (
    <SortedTable
      label="Agent types"
      columns={columns}
      items={types}
      keyOf={(type) => type.agentType}
      onOpen={(type) =>
        navigate(
          here({ list: undefined, type: realValue('type', type.agentType), skill: undefined, source: undefined }),
        )
      }
    />
  )
}

import { useRef } from 'preact/hooks'
import type { Agent, Excerpt, Session, Transcript } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { count, dateAndClock, duration, plural, shortModel, UNKNOWN } from '../lib/format.js'
import { LINKS } from '../lib/labels.js'
import { toSession } from '../state/route.js'
import { useKeptScroll } from '../state/view.js'
import { Callout, Scrollable, Section, Stat, useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Money, statusOf } from '../ui/figures.js'
import { LargestSources, TimeSplit } from './agent-profile.js'
import { Children, Runs, Skills, Tokens, Tools, Votes } from './agent-tables.js'
import { Cache } from './cache-table.js'
import { ContextChart } from './context-chart.js'
import { FindingLink } from './finding-link.js'
import { Message } from './message.js'

interface Props {
  session: Session
  agent: Agent
  transcript: Transcript | undefined
}

export function AgentOverview({ session, agent, transcript }: Props) {
  const family = familyOf(session)
  const children = family.childrenOf(agent.id)
  const findings = session.findings.filter(({ agentId }) => agentId === agent.id)
  const isErrorShown = findings.some(({ kind }) => kind === 'failed' || kind === 'interrupted')
  const [firstFindings, moreFindings] = useFirst(findings, 8)
  const area = useRef<HTMLElement>(null)
  useKeptScroll(area, `overview of ${agent.id}`)
  const status = statusOf(agent)

  const message = (title: string, excerpt: Excerpt | null) =>
    excerpt && <Message title={title} agentId={agent.id} excerpt={excerpt} transcript={transcript} />

  return (
    <Scrollable class="scroller overview" label="Overview" areaRef={area}>
      <dl class="stats small">
        <Stat label="Status">
          <span class={status}>{family.isWinner(agent) ? `${status}, won` : status}</span>
        </Stat>
        <Stat label="Model" hint={agent.model ?? undefined}>
          {shortModel(agent.model)}
        </Stat>
        <Stat label="Started">{dateAndClock(agent.startedAt)}</Stat>
        <Stat label="Working time" hint="Without the waits for a prompt">
          {duration(agent.workingMs)}
        </Stat>
        <Stat label="Cost">
          <Money cost={agent.cost} inWords />
        </Stat>
        {children.length > 0 && (
          <Stat label="With its agents">
            <Money cost={agent.subtreeCost} inWords />
          </Stat>
        )}
        <Stat label="Tool calls">
          {agent.isPartial && agent.toolCalls.length === 0 ? UNKNOWN : count(agent.toolCalls.length)}
        </Stat>
      </dl>
      {agent.error && <Callout severity={agent.status === 'failed' ? 'error' : 'warning'}>{agent.error}</Callout>}
      {agent.isPartial && (
        <Callout severity="info">
          It is known only from what others logged about it, so its figures may be too low.
        </Callout>
      )}
      {agent.ownSessionId && (
        <Callout severity="info">
          It ran as <Go to={toSession(agent.ownSessionId)}>a session of its own</Go>, which holds its tokens and cost.
        </Callout>
      )}
      <div class="overview-profile">
        <div>
          {agent.context && <ContextChart agent={agent} context={agent.context} />}
          <Cache agent={agent} />
        </div>
        <div>
          <LargestSources session={session} agent={agent} />
          <TimeSplit agent={agent} />
        </div>
      </div>
      <div class="overview-columns">
        <div>
          {findings.length > Number(isErrorShown) && (
            <Section title="Its findings" aside={moreFindings}>
              {firstFindings.map((finding, index) => (
                <FindingLink key={index} session={session} finding={finding} />
              ))}
            </Section>
          )}
          {message('Prompt', agent.prompt)}
          {message('Result', agent.result)}
        </div>
        <div>
          <Skills agent={agent} />
          <Tokens agent={agent} />
          <Votes session={session} agent={agent} />
          <Children family={family} agents={children} />
        </div>
        <div>
          <Tools tools={agent.tools} />
          <Runs family={family} agent={agent} />
          <Origin agent={agent} />
        </div>
      </div>
    </Scrollable>
  )
}

function Origin({ agent }: { agent: Agent }) {
  const { kind, linkedBy, parentId, workflow, files } = agent
  const unlinked = kind === 'helper' ? 'The program started it' : 'The call that started it was not found'
  const pairs = [
    ['Kind', kind],
    ['Linked by', parentId && (linkedBy ? (LINKS[linkedBy] ?? linkedBy) : unlinked)],
    ['Workflow', workflow && [workflow.name ?? workflow.runId, workflow.phase].filter(Boolean).join(', ')],
    ['File', files.length > 1 ? `${files[0]} and ${plural(files.length - 1, 'other')}` : files[0]],
  ]
  return (
    <Section title="Origin">
      <dl class="pairs">
        {pairs.map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd class="muted">{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Section>
  )
}

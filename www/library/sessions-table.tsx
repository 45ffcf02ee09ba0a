import { useMemo } from 'preact/hooks'
import type { Cost, Session } from 'sidetrace'
import { groupBy, type Sort, sum, toggled } from '../lib/collections.js'
import { addCosts } from '../lib/cost.js'
import {
  count,
  dateAndClock,
  duration,
  elapsedMs,
  plural,
  projectName,
  shortModel,
  tokens,
  totalTokens,
} from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { here, navigate, route, toSession } from '../state/route.js'
import { Store, useStore } from '../state/store.js'
import { Go, Switch } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { SkillBadges } from '../ui/skill-badges.js'
import { type Branch, type Column, sorterFor, Table, Twisty } from '../ui/table.js'
import { skillsOf } from './filter.js'

/** A session, or a project with the totals of its sessions. */
interface Line extends Branch {
  key: string
  session: Session | null
  members: readonly Session[]
  cost: Cost
}

/** Kept outside the component, so that the table is as it was left after a look at a session. */
const arrangement = new Store({ sort: null as Sort | null, isGrouped: true, closed: new Set<string>() })

const COLUMNS: Column<Line>[] = [
  {
    title: 'Session',
    width: 190,
    grow: 3,
    rank: ({ session, key }) => (session ? titleOf(session) : key),
    cell: (line, width) => <Name line={line} width={width} />,
  },
  {
    title: 'Findings',
    width: 76,
    isNumber: true,
    rank: ({ members }) => sum(members, ({ findings }) => findings.length),
    cell: ({ session }) => {
      const severity = session?.findings[0]?.severity
      return (
        severity && (
          <>
            <Icon name={severity} tone={severity} label={severity} /> {session.findings.length}
          </>
        )
      )
    },
  },
  {
    title: 'Skills',
    width: 150,
    grow: 2,
    from: 900,
    cell: ({ session }, width) => session && <SkillBadges uses={skillsOf(session)} width={width - 16} />,
  },
  {
    title: 'Model',
    width: 100,
    from: 1150,
    cell: ({ session }) => session && <span class="muted clip">{shortModel(session.agents[0]?.model ?? null)}</span>,
  },
  {
    title: 'Started',
    width: 150,
    from: 620,
    isNumber: true,
    rank: ({ members }) => members[0]?.startedAt,
    cell: ({ session }) => session && <span class="muted">{dateAndClock(session.startedAt)}</span>,
  },
  {
    title: 'Time',
    width: 80,
    from: 1000,
    isNumber: true,
    rank: ({ members }) => sum(members, (session) => elapsedMs(session) ?? 0),
    cell: ({ session }) => session && duration(elapsedMs(session)),
  },
  { title: 'Agents', width: 72, from: 480, isNumber: true, rank: agentsIn, cell: (line) => count(agentsIn(line)) },
  { title: 'Tokens', width: 76, from: 740, isNumber: true, rank: tokensIn, cell: (line) => tokens(tokensIn(line)) },
  { title: 'Cost', width: 96, isNumber: true, rank: ({ cost }) => cost.usd, cell: ({ cost }) => <Money cost={cost} /> },
]

export function SessionsTable({ sessions }: { sessions: readonly Session[] }) {
  const { sort, isGrouped, closed } = useStore(arrangement)
  const { a, b } = useStore(route)
  const lines = useMemo(() => {
    const inOrder = sorterFor(COLUMNS, sort)
    const linesOf = (members: readonly Session[], depth: number): readonly Line[] =>
      inOrder(members.map((session) => ({ key: session.id, depth, session, members: [session], cost: session.cost })))
    const byProject = groupBy(sessions, ({ project }) => project)
    if (!isGrouped || (byProject.size === 1 && byProject.has(null))) return linesOf(sessions, 0)
    const groups = [...byProject].map(([project, members]): Line => {
      const key = `${projectName(project)} ${project}`
      const cost = addCosts(members.map((session) => session.cost))
      return { key, depth: 0, isOpen: !closed.has(key), session: null, members, cost }
    })
    return inOrder(groups).flatMap((group) => (group.isOpen ? [group, ...linesOf(group.members, 1)] : [group]))
  }, [sessions, sort, isGrouped, closed])

  return (
    <>
      <div class="toolbar">
        <Switch label="Group by project" isOn={isGrouped} onChange={(isOn) => arrangement.patch({ isGrouped: isOn })} />
        <span class="spacer" />
        {a && b ? (
          <Go to={here({ list: 'compare' })}>Compare the two ticked sessions</Go>
        ) : (
          <span class="faint">Tick two sessions to compare them</span>
        )}
      </div>
      <Table
        label="Sessions"
        columns={COLUMNS}
        items={lines}
        keyOf={({ key }) => key}
        sort={sort}
        onSort={(next) => arrangement.patch({ sort: next })}
        tree={{ branchOf: (line) => line, onToggle: toggle }}
        classOf={({ session }) => !session && 'group'}
        onOpen={(line) => (line.session ? navigate(toSession(line.session.id)) : toggle(line))}
        onKey={(key, { session }) => {
          if (key === ' ' && session) tick(session.id)
          return key === ' '
        }}
      />
    </>
  )
}

function Name({ line, width }: { line: Line; width: number }) {
  const { session, members } = line
  const { a, b } = route.get()
  if (!session) {
    const project = members[0]?.project ?? null
    return (
      <>
        <Twisty branch={line} width={width} onToggle={() => toggle(line)} />
        <strong class="name" title={project ?? undefined}>
          {projectName(project)}
        </strong>
        <span class="faint clip">{plural(members.length, 'session')}</span>
      </>
    )
  }
  return (
    <>
      <input
        type="checkbox"
        tabIndex={-1}
        aria-label="Compare"
        checked={session.id === a || session.id === b}
        onClick={(event) => {
          event.stopPropagation()
          tick(session.id)
        }}
      />
      {session.agents.some(({ isLive }) => isLive) && <Icon name="running" tone="running" label="running" />}
      <span class="name">{titleOf(session)}</span>
      {session.format === 'massgen' && <span class="tag">MassGen</span>}
      {line.depth === 0 && session.project && <span class="faint clip">{projectName(session.project)}</span>}
    </>
  )
}

function toggle({ key }: Line): void {
  arrangement.patch({ closed: toggled(arrangement.get().closed, key) })
}

/** A third tick replaces the oldest. */
function tick(id: string): void {
  const ticked = new Set([route.get().a, route.get().b].filter(Boolean))
  const [a, b] = [...toggled(ticked, id)].slice(-2)
  navigate(here({ a, b }), { replace: true })
}

function agentsIn({ members }: Line): number {
  return sum(members, ({ agents }) => agents.length)
}

function tokensIn({ members }: Line): number {
  return sum(members, ({ usage }) => totalTokens(usage))
}

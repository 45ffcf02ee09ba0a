import { useMemo, useRef } from 'preact/hooks'
import type { Cost, SessionSummary } from 'sidetrace'
import { cached, groupBy, type Sort, sum, toggled } from '../lib/collections.js'
import {
  addCosts,
  costText,
  count,
  dateAndClock,
  duration,
  elapsedMs,
  knownUsd,
  plural,
  programName,
  SPEND_KEYS,
  shortModel,
  tokens,
  totalTokens,
} from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { logs } from '../state/logs.js'
import { here, navigate, route, toSession } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useViewState } from '../state/view.js'
import { Go, IconButton, Switch } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { useWidth } from '../ui/hooks.js'
import { Icon } from '../ui/icon.js'
import { SkillBadges } from '../ui/skill-badges.js'
import { type Branch, type Column, sorterFor, Table, Twisty } from '../ui/table.js'
import { projectsIn, shownValue } from './filter.js'
import { FullestLink, fullness } from './fullest.js'
import { listedTitle } from './titles.js'

type Sessions = readonly SessionSummary[]

/** A session, or a project or an owner with the totals of its sessions. */
interface Line extends Branch {
  key: string
  session: SessionSummary | null
  members: Sessions
  cost: Cost
}

/** Below this width, the title has a line to itself and what else tells a session apart goes under it. */
const ONE_LINE_PX = 620
const TWO_LINES_PX = 50

const PROJECT: Column<Line> = {
  title: 'Project',
  width: 150,
  from: 1000,
  cell: ({ session }) =>
    session?.project && (
      <span class="muted clip" title={session.project}>
        {projectsIn(logs.get().summaries).get(session.project)}
      </span>
    ),
}

const FIGURES: Column<Line>[] = [
  {
    title: 'Findings',
    hint: 'Errors and warnings',
    width: 76,
    from: ONE_LINE_PX,
    isNumber: true,
    // Any error outranks any number of warnings.
    rank: ({ members }) => sum(members, ({ errors, warnings }) => errors + warnings / (warnings + 1)),
    cell: ({ session }) => session && <Troubles session={session} />,
  },
  {
    title: 'Skills',
    width: 130,
    grow: 0.8,
    from: 900,
    cell: ({ session }, width) => {
      const { type } = route.get()
      const uses = session?.skills.filter(({ agentType }) => !type || agentType === shownValue('type', type))
      return uses && <SkillBadges uses={uses} width={width - 16} />
    },
  },
  {
    title: 'Model',
    width: 100,
    from: 1400,
    cell: ({ session }) => session && <span class="muted clip">{shortModel(session.model)}</span>,
  },
  {
    title: 'Started',
    width: 150,
    from: ONE_LINE_PX,
    isNumber: true,
    rank: ({ session }) => (session?.startedAt ? Date.parse(session.startedAt) : null),
    cell: ({ session }) => session && <span class="muted">{dateAndClock(session.startedAt)}</span>,
  },
  {
    title: 'Span',
    hint: 'From its first activity to its last, with the waits for you',
    width: 80,
    from: 1000,
    isNumber: true,
    rank: ({ session }) => session && elapsedMs(session),
    cell: ({ session }) => session && duration(elapsedMs(session)),
  },
  { title: 'Agents', width: 72, from: 480, isNumber: true, rank: agentsIn, cell: (line) => count(agentsIn(line)) },
  {
    title: 'Fullest',
    hint: 'The peak context of its fullest agent',
    width: 72,
    from: 1100,
    isNumber: true,
    rank: ({ session }) => (session?.fullest ? fullness(session.fullest) : null),
    // The table is one tab stop, however many rows it has.
    cell: ({ session }) => session?.fullest && <FullestLink agent={session.fullest} tabIndex={-1} />,
  },
  { title: 'Tokens', width: 76, from: 740, isNumber: true, rank: tokensIn, cell: (line) => tokens(tokensIn(line)) },
  {
    title: 'Cost',
    width: 96,
    isNumber: true,
    rank: ({ cost }) => knownUsd(cost),
    cell: ({ cost }) => <Money cost={cost} />,
  },
]

/** For a list in which only a part of some session counts. */
const FIGURES_WITH_WHOLE = FIGURES.map((column): Column<Line> => {
  const cell = ({ cost, session }: Line) => (
    <span>
      <Money cost={cost} />
      {session?.whole && (
        <span class="faint" title="Only some of its requests pass the filters">
          {` of ${costText(session.whole.cost)}`}
        </span>
      )}
    </span>
  )
  return column.title === 'Cost' ? { ...column, width: 164, cell } : column
})

export function SessionsTable({ sessions }: { sessions: Sessions }) {
  const [sort, setSort] = useViewState<Sort | null>('Sessions sort', null)
  const [isGrouped, setGrouped] = useViewState('Sessions grouped', true)
  const [closed, setClosed] = useViewState<ReadonlySet<string>>('Sessions closed', new Set())
  useStore(route)
  const toolbar = useRef<HTMLDivElement>(null)
  // Unmeasured, it is 0.
  const isNarrow = (useWidth(toolbar) || ONE_LINE_PX) < ONE_LINE_PX
  const toggle = ({ key }: Line) => setClosed((now) => toggled(now, key))
  const groupKey = groupKeyOf(logs.get().summaries)
  const hasParts = sessions.some(({ whole }) => whole)
  const hasProjectColumn =
    (!isGrouped || groupKey === 'owner') && sessions.some(({ project }) => project !== sessions[0]?.project)
  const columns = useMemo((): Column<Line>[] => {
    const rank = ({ session }: Line) => session && listedTitle(session).text
    const cell = (line: Line, width: number) =>
      line.session ? (
        <SessionName session={line.session} isNarrow={isNarrow} />
      ) : (
        <GroupName line={line} width={width} onToggle={() => toggle(line)} />
      )
    return [
      { title: 'Session', width: 190, grow: 3, rank, cell },
      ...(hasProjectColumn ? [PROJECT] : []),
      ...(hasParts ? FIGURES_WITH_WHOLE : FIGURES),
    ]
  }, [hasProjectColumn, hasParts, isNarrow])

  const lines = useMemo(() => {
    const isFlat = !isGrouped || sessions.every((session) => session[groupKey] === null)
    const depth = isFlat ? 0 : 1
    const all = sessions.map((session) => ({ key: session.id, depth, session, members: [session], cost: session.cost }))
    const inOrder = sorterFor(columns, sort)(all)
    if (isFlat) return inOrder
    // A group stands where its first session does, so the top row is the same one, grouped or not.
    return [...groupBy(inOrder, ({ session }) => session[groupKey])].flatMap(([name, below]): Line[] => {
      const key = `${groupKey} ${name}`
      const members = below.map(({ session }) => session)
      const cost = addCosts(members.map((session) => session.cost))
      const group = { key, depth: 0, isOpen: !closed.has(key), session: null, members, cost }
      return group.isOpen ? [group, ...below] : [group]
    })
  }, [sessions, sort, isGrouped, closed])

  return (
    <>
      <div class="toolbar" ref={toolbar}>
        <Switch label={`Group by ${groupKey}`} isOn={isGrouped} onChange={setGrouped} />
        <span class="spacer" />
        <span class="faint">Tick two sessions to compare them</span>
      </div>
      <Table
        label="Sessions"
        columns={columns}
        items={lines}
        keyOf={({ key }) => key}
        sort={sort}
        onSort={setSort}
        tree={{ branchOf: (line) => line, onToggle: toggle }}
        classOf={({ session }) => (session ? isNarrow && 'two-lines' : 'group')}
        rowPx={isNarrow ? TWO_LINES_PX : undefined}
        onOpen={(line) => (line.session ? navigate(toSession(line.session.id)) : toggle(line))}
        onKey={(key, { session }) => {
          if (key === ' ' && session) tick(session.id)
          return key === ' '
        }}
      />
      <Ticked />
    </>
  )
}

/** An opening that many titles share gives way first, and what tells equal titles apart has room of its own. */
export function Title({ session }: { session: SessionSummary }) {
  const { lead, text, detail } = listedTitle(session)
  return (
    <>
      {lead && (
        <span class="title-lead faint" title={lead}>
          <span class="wide">{lead.split(' ')[0]}</span>…
        </span>
      )}
      <span class="name" title={titleOf(session)}>
        {text}
      </span>
      {detail && (
        <span class="title-detail muted clip" title={detail}>
          {detail}
        </span>
      )}
    </>
  )
}

function SessionName({ session, isNarrow }: { session: SessionSummary; isNarrow: boolean }) {
  const { a, b } = route.get()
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
      {session.isLive && <Icon name="running" tone="running" label="running" />}
      <Title session={session} />
      {isNarrow ? (
        <span class="second-line line small">
          <span class="faint clip">{dateAndClock(session.startedAt)}</span>
          <Tags session={session} />
          <Troubles session={session} />
        </span>
      ) : (
        <Tags session={session} />
      )}
    </>
  )
}

function Tags({ session }: { session: SessionSummary }) {
  const { summaries, source } = logs.get()
  const { isMixed, hasTranscripts } = varietyIn(source?.summaries ?? summaries)
  return (
    <>
      {isMixed && <span class="tag program">{programName(session.format)}</span>}
      {session.isKeptOnly && (
        <span class="tag" title="Its logs were deleted, and its figures were kept">
          logs gone
        </span>
      )}
      {!session.isKeptOnly && hasTranscripts && !session.hasTranscripts && (
        <span class="tag" title="None of the open files holds its transcript">
          {session.isNotOpened ? 'not opened' : 'no transcript'}
        </span>
      )}
    </>
  )
}

function Troubles({ session: { errors, warnings } }: { session: SessionSummary }) {
  if (errors + warnings === 0) return null
  const severity = errors > 0 ? 'error' : 'warning'
  return (
    <>
      <Icon name={severity} tone={severity} label={severity} /> {count(errors + warnings)}
    </>
  )
}

function GroupName({ line, width, onToggle }: { line: Line; width: number; onToggle: () => void }) {
  const { summaries } = logs.get()
  const key = groupKeyOf(summaries)
  const value = line.members[0]?.[key]
  return (
    <>
      <Twisty branch={line} width={width} onToggle={onToggle} />
      <strong class="name" title={value ?? undefined}>
        {value ? (key === 'project' ? projectsIn(summaries).get(value) : value) : SPEND_KEYS[key].none}
      </strong>
      <span class="faint clip">{plural(line.members.length, 'session')}</span>
    </>
  )
}

/** It floats at the foot of the view, however far the list is scrolled. */
function Ticked() {
  const { a, b } = useStore(route)
  if (!a && !b) return null
  const untick = () => navigate(here({ a: undefined, b: undefined }), { replace: true })
  return (
    <div class="ticked">
      {a && b ? (
        <Go to={here({ list: 'compare', split: undefined })}>Compare the two ticked sessions</Go>
      ) : (
        <span class="muted">Tick one more session</span>
      )}
      <IconButton icon="close" label="Untick" onClick={untick} />
    </div>
  )
}

/** Rows are tagged only with what some of them differ in. */
const varietyIn = cached((sessions: Sessions) => ({
  isMixed: sessions.some(({ format }) => format !== sessions[0]?.format),
  hasTranscripts: sessions.some(({ hasTranscripts }) => hasTranscripts),
}))

/** A team's reports are grouped by whose they are. */
const groupKeyOf = cached((sessions: Sessions) =>
  new Set(sessions.map(({ owner }) => owner)).size > 1 ? 'owner' : 'project',
)

/** A third tick replaces the oldest. */
function tick(id: string): void {
  const ticked = new Set([route.get().a, route.get().b].filter(Boolean))
  const [a, b] = [...toggled(ticked, id)].slice(-2)
  navigate(here({ a, b }), { replace: true })
}

function agentsIn({ members }: Line): number {
  return sum(members, ({ agents }) => agents)
}

function tokensIn({ members }: Line): number {
  return sum(members, ({ usage }) => totalTokens(usage))
}

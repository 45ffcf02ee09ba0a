/** Two sessions side by side, to see whether a change helped. */

import { useMemo } from 'preact/hooks'
import type { AgentTypeTotal, Cost, Library, Overview, Session, SkillTotal } from 'sidetrace'
import { sum } from '../lib/collections.js'
import { classes, count, dateAndClock, dollars, duration, elapsedMs, tokens, totalTokens } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { here, navigate, type Route, toSession } from '../state/route.js'
import { Empty, Scrollable, Section } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Money, Unknown } from '../ui/figures.js'

interface Measure<T> {
  title: string
  of: (item: T) => number | Cost | null
  show: (value: number) => string
  /** More of it is neither better nor worse. */
  isNeutral?: boolean
}

type Side = Overview & { session: Session }

const TOTALS: Measure<Side>[] = [
  { title: 'Cost', of: (side) => side.cost, show: dollars },
  { title: 'Tokens', of: (side) => totalTokens(side.usage), show: tokens },
  { title: 'Time', of: (side) => elapsedMs(side.session), show: duration },
  { title: 'Agents', of: (side) => side.session.agents.length, show: count, isNeutral: true },
  { title: 'Failed tool calls', of: (side) => sum(side.tools, ({ errors }) => errors), show: count },
  { title: 'Findings', of: (side) => side.session.findings.length, show: count },
]
const BY_TYPE: Measure<AgentTypeTotal>[] = [
  { title: 'Cost', of: (type) => type.cost, show: dollars },
  { title: 'Runs', of: (type) => type.runs, show: count, isNeutral: true },
  { title: 'Failed', of: (type) => type.failed, show: count },
  { title: 'Peak context', of: (type) => type.maxPeakTokens, show: tokens },
]
const BY_SKILL: Measure<SkillTotal>[] = [
  { title: 'Uses', of: (skill) => skill.uses, show: count, isNeutral: true },
  { title: 'Failed', of: (skill) => skill.failures, show: count },
  { title: 'Est. cost to carry', of: (skill) => skill.carryUsd, show: dollars },
]

/** A list of thousands would be of no use; the filters narrow it. */
const MOST_CHOICES = 200

interface Props {
  library: Library
  sessions: readonly Session[]
  candidates: readonly Session[]
  place: Route
}

export function Compare({ library, sessions, candidates, place }: Props) {
  const chosen = (id: string | undefined) => sessions.find((session) => session.id === id)
  const second = chosen(place.b) ?? candidates.find(({ id }) => id !== place.a)
  const others = candidates.filter((session) => session !== second)
  const first = chosen(place.a) ?? others.find(({ project }) => project === second?.project) ?? others[0]
  const [a, b] = useMemo(
    () => [first, second].map((session) => session && { ...library.overview({ sessionIds: [session.id] }), session }),
    [first, second],
  )
  if (!a || !b) return <Empty title="Comparing takes two sessions">Open more logs, or loosen the filters.</Empty>

  const picker = (key: 'a' | 'b', session: Session) => (
    <div class="compare-pick">
      <strong>{key.toUpperCase()}</strong>
      <select
        aria-label={`Session ${key.toUpperCase()}`}
        value={session.id}
        onChange={(event) => navigate(here({ a: a.session.id, b: b.session.id, [key]: event.currentTarget.value }))}
      >
        {[...new Set([...candidates.slice(0, MOST_CHOICES), session])].map((choice) => (
          <option key={choice.id} value={choice.id}>
            {titleOf(choice)} · {dateAndClock(choice.startedAt)}
          </option>
        ))}
      </select>
      <Go to={toSession(session.id)}>Open</Go>
    </div>
  )
  const types = (side: Side) => new Map(side.agentTypes.map((type) => [type.agentType, type]))
  const skills = (side: Side) => new Map(side.skills.map((skill) => [skill.skill, skill]))

  return (
    <>
      <div class="compare-picks">
        {picker('a', a.session)}
        {picker('b', b.session)}
      </div>
      <Section title="In all">
        <table class="plain compare totals">
          <thead>
            <tr>
              <td />
              <SideHeads />
            </tr>
          </thead>
          <tbody>
            {TOTALS.map((measure) => (
              <tr key={measure.title}>
                <th scope="row">{measure.title}</th>
                <Change measure={measure} a={a} b={b} />
              </tr>
            ))}
          </tbody>
        </table>
      </Section>
      <Breakdown title="By agent type" measures={BY_TYPE} a={types(a)} b={types(b)} />
      <Breakdown title="By skill" measures={BY_SKILL} a={skills(a)} b={skills(b)} nameClass="skill-name" />
    </>
  )
}

function Breakdown<T>(props: {
  title: string
  measures: Measure<T>[]
  a: Map<string, T>
  b: Map<string, T>
  nameClass?: string
}) {
  const { title, measures, a, b } = props
  const names = [...new Set([...a.keys(), ...b.keys()])]
  if (names.length === 0) return null
  return (
    <Section title={title}>
      <Scrollable class="sideways" label={`${title}, table`}>
        <table class="plain compare">
          <thead>
            <tr>
              <td rowSpan={2} />
              {measures.map((measure) => (
                <th key={measure.title} colSpan={3} class="measure">
                  {measure.title}
                </th>
              ))}
            </tr>
            <tr>
              {measures.map((measure) => (
                <SideHeads key={measure.title} />
              ))}
            </tr>
          </thead>
          <tbody>
            {names.map((name) => (
              <tr key={name}>
                <th scope="row" class={props.nameClass}>
                  {name}
                </th>
                {measures.map((measure) => (
                  <Change key={measure.title} measure={measure} a={a.get(name)} b={b.get(name)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrollable>
    </Section>
  )
}

function SideHeads() {
  return (
    <>
      <th class="number first">A</th>
      <th class="number">B</th>
      <th class="number">Change</th>
    </>
  )
}

/** Three cells. A side that lacks the row counts as 0; a figure that is unknown gives no change. */
function Change<T>({ measure, a, b }: { measure: Measure<T>; a: T | undefined; b: T | undefined }) {
  const [before, after] = [a, b].map((item) => (item === undefined ? undefined : measure.of(item)))
  const amount = (value: typeof before) => (typeof value === 'object' ? (value?.usd ?? Number.NaN) : (value ?? 0))
  const cell = (value: typeof before) => {
    if (value == null) return <Unknown />
    return typeof value === 'number' ? measure.show(value) : <Money cost={value} />
  }
  const change = amount(after) - amount(before)
  const isChanged = Math.abs(change) >= 0.001
  return (
    <>
      <td class="number first">{cell(before)}</td>
      <td class="number">{cell(after)}</td>
      <td class={classes('number', !isChanged || measure.isNeutral ? 'muted' : change > 0 ? 'error' : 'completed')}>
        {isChanged && `${change > 0 ? '+' : '−'}${measure.show(Math.abs(change))}`}
      </td>
    </>
  )
}

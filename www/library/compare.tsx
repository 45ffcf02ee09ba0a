/** Two sessions side by side, to see whether a change helped. */

import { useMemo, useRef } from 'preact/hooks'
import type { AgentTypeTotal, Cost, Library, Overview, Profile, SessionSummary, SkillTotal } from 'sidetrace'
import { groupBy, sorted, sum } from '../lib/collections.js'
import {
  categoryName,
  classes,
  costText,
  count,
  dateAndClock,
  dollars,
  duration,
  elapsedMs,
  tokens,
  totalTokens,
} from '../lib/format.js'
import { edit, type Route, toSession } from '../state/route.js'
import { useViewState } from '../state/view.js'
import { Callout, Empty, Section, Sideways } from '../ui/blocks.js'
import { Choice, Go } from '../ui/controls.js'
import { Money, Unknown } from '../ui/figures.js'
import { useWidth } from '../ui/hooks.js'
import { asDollarsShow, asTokensShow, changeOf, costFigure, exactly, type Figure } from './change.js'
import { listedTitle } from './titles.js'

interface Measure<T> {
  title: string
  of: (item: T) => Cost | Figure | null
  show: (value: number) => string
  /** More of it is neither better nor worse. */
  isNeutral?: boolean
  /** It is no sum, so a side without the row has none of it, not 0. */
  isPeak?: boolean
}

type Side = Overview & { session: SessionSummary; profile: Profile }

/** What one side's profile puts in a category. */
interface Share {
  usd: Figure | null
  tokens: Figure | null
}

const TOTALS: Measure<Side>[] = [
  { title: 'Cost', of: (side) => side.cost, show: dollars },
  { title: 'Tokens', of: (side) => asLogged(totalTokens(side.usage), side.cost), show: tokens },
  { title: 'Span', of: (side) => exactly(elapsedMs(side.session)), show: duration, isNeutral: true },
  { title: 'Agents', of: (side) => exactly(side.session.agents), show: count, isNeutral: true },
  { title: 'Failed tool calls', of: (side) => exactly(sum(side.tools, ({ errors }) => errors)), show: count },
  { title: 'Errors and warnings', of: ({ session }) => exactly(session.errors + session.warnings), show: count },
]
const BY_CATEGORY: Measure<Share>[] = [
  { title: 'Cost', of: (share) => share.usd, show: dollars },
  { title: 'Tokens added', of: (share) => share.tokens, show: tokens },
]
const BY_TYPE: Measure<AgentTypeTotal>[] = [
  { title: 'Cost', of: (type) => type.cost, show: dollars },
  { title: 'Runs', of: (type) => exactly(type.runs), show: count, isNeutral: true },
  { title: 'Failed', of: (type) => exactly(type.failed), show: count },
  { title: 'Peak context', of: (type) => exactly(type.maxPeakTokens), show: tokens, isPeak: true },
]
const BY_SKILL: Measure<SkillTotal>[] = [
  { title: 'Uses', of: (skill) => exactly(skill.uses), show: count, isNeutral: true },
  { title: 'Failed', of: (skill) => exactly(skill.failures), show: count },
  // The overview gives 0 where the size or the price is not known.
  { title: 'Est. cost to carry', of: (skill) => exactly(skill.carryUsd || null), show: dollars },
]

/** A list of thousands would be of no use; the filters narrow it. */
const MOST_CHOICES = 500
/** A narrower table shows one measure at a time. */
const ALL_MEASURES_PX = 560

interface Props {
  library: Library
  sessions: readonly SessionSummary[]
  candidates: readonly SessionSummary[]
  place: Route
}

export function Compare({ library, sessions, candidates, place }: Props) {
  const chosen = (id: string | undefined) => sessions.find((session) => session.id === id)
  const second = chosen(place.b) ?? candidates.find(({ id }) => id !== place.a)
  const others = candidates.filter((session) => session !== second)
  const first = chosen(place.a) ?? others.find(({ project }) => project === second?.project) ?? others[0]
  const [a, b] = useMemo(
    () =>
      [first, second].map((session): Side | undefined => {
        const sessionIds = session ? [session.id] : []
        return session && { ...library.overview({ sessionIds }), profile: library.profile({ sessionIds }), session }
      }),
    [library, first, second],
  )
  if (!a || !b) return <Empty title="Comparing takes two sessions">Open more logs, or loosen the filters.</Empty>

  const picker = (key: 'a' | 'b', session: SessionSummary) => {
    const listed = [...new Set([...candidates.slice(0, MOST_CHOICES), session])]
    const choose = (at: number) => edit({ a: a.session.id, b: b.session.id, [key]: listed[at]?.id })
    return (
      <div class="compare-pick">
        <strong>{key.toUpperCase()}</strong>
        <select
          aria-label={`Session ${key.toUpperCase()}`}
          value={listed.indexOf(session)}
          onChange={(event) => choose(event.currentTarget.selectedIndex)}
        >
          {listed.map((choice, at) => (
            <option key={at} value={at}>
              {choiceText(choice)}
            </option>
          ))}
          {candidates.length > MOST_CHOICES && (
            <option disabled>
              {count(candidates.length - MOST_CHOICES)} older ones: filter, or tick them under Sessions
            </option>
          )}
        </select>
        <Go to={toSession(session.id)}>Open</Go>
      </div>
    )
  }
  const types = (side: Side) => new Map(side.agentTypes.map((type) => [type.agentType, type]))
  const skills = (side: Side) => new Map(side.skills.map((skill) => [skill.skill, skill]))

  return (
    <>
      <div class="compare-picks">
        {picker('a', a.session)}
        {picker('b', b.session)}
      </div>
      <div class="compare-notes">
        {a.session === b.session && (
          <Callout severity="info">A and B are the same session. Choose another to see a change.</Callout>
        )}
        {(a.cost.isLowerBound || b.cost.isLowerBound) && (
          <p class="muted small">
            Some spend is missing from these logs. A change “as logged” is that of the figures shown, and the true one
            may differ, even in direction.
          </p>
        )}
      </div>
      <div class="compare-top">
        <Section title="In all">
          <Sideways label="In all, table">
            <table class="plain compare">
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
          </Sideways>
        </Section>
        {hasProfile(a) && hasProfile(b) ? (
          <Breakdown
            title="By category"
            aside="The split is partly estimated"
            measures={BY_CATEGORY}
            a={sharesOf(a, b)}
            b={sharesOf(b, a)}
          />
        ) : (
          <Section title="By category">
            <p class="muted">
              Session {hasProfile(a) ? 'B' : 'A'} has no profile, so the two cannot be compared by category.
            </p>
          </Section>
        )}
      </div>
      <Breakdown title="By agent type" measures={BY_TYPE} a={types(a)} b={types(b)} />
      <Breakdown title="By skill" measures={BY_SKILL} a={skills(a)} b={skills(b)} nameClass="skill-name" />
    </>
  )
}

/** When, what and how much: any one of them may be the same for two sessions. */
function choiceText(session: SessionSummary): string {
  const { text, detail } = listedTitle(session)
  const title = session.title && (detail ? `${text.slice(0, 40)}… ${detail.slice(0, 60)}` : text.slice(0, 100))
  return [dateAndClock(session.startedAt), costText(session.cost), title].filter(Boolean).join(' · ')
}

/** A figure that falls short wherever the logs miss some spend. */
function asLogged(value: number, { isLowerBound }: Cost): Figure | null {
  return isLowerBound && value === 0 ? null : { value, isAtLeast: isLowerBound }
}

function hasProfile({ profile }: Side): boolean {
  return profile.unprofiledSessions === 0 && profile.rows.some(({ category }) => category !== 'unexplained')
}

/** A side's figures for each category that either side has, the costliest first. */
function sharesOf(side: Side, other: Side): Map<string, Share> {
  const either = groupBy([...side.profile.rows, ...other.profile.rows], ({ category }) => category)
  const inOrder = sorted([...either], ([, rows]) => sum(rows, ({ usd }) => usd), true)
  return new Map(
    inOrder.map(([category]) => {
      const rows = side.profile.rows.filter((row) => row.category === category)
      const value = sum(rows, ({ usd }) => usd)
      const usd = side.cost.unpricedModels.length > 0 ? null : { value, isAtLeast: side.cost.isLowerBound }
      return [
        categoryName(category),
        { usd, tokens: category === 'rebuild' ? null : exactly(sum(rows, (row) => row.tokens)) },
      ]
    }),
  )
}

function Breakdown<T>(props: {
  title: string
  aside?: string
  measures: Measure<T>[]
  a: Map<string, T>
  b: Map<string, T>
  nameClass?: string
}) {
  const { title, a, b } = props
  const box = useRef<HTMLDivElement>(null)
  const isNarrow = useWidth(box) < ALL_MEASURES_PX
  const titles = props.measures.map((measure) => measure.title)
  const [chosen, setChosen] = useViewState(`${title} measure`, titles[0] ?? '')
  const measures = props.measures.filter((measure) => !isNarrow || measure.title === chosen)
  const names = [...new Set([...a.keys(), ...b.keys()])]
  return (
    <div ref={box}>
      {names.length > 0 && (
        <Section title={title} aside={props.aside}>
          {isNarrow && <Choice label={`${title}, measure`} options={titles} value={chosen} onChange={setChosen} />}
          <Sideways label={`${title}, table`}>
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
          </Sideways>
        </Section>
      )}
    </div>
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

/** Three cells. A side that lacks the row counts as 0. Only a change whose direction is sure gets a colour. */
function Change<T>({ measure, a, b }: { measure: Measure<T>; a: T | undefined; b: T | undefined }) {
  const [before, after] = [a, b].map((item) => (item === undefined ? undefined : measure.of(item)))
  const figureOf = (value: typeof before) => {
    if (value === undefined) return measure.isPeak ? null : exactly(0)
    return value && 'usd' in value ? costFigure(value) : value
  }
  const cell = (value: typeof before) => {
    if (!value) return <Unknown />
    if ('usd' in value) return <Money cost={value} />
    return (
      <>
        {value.isAtLeast && <span class="bound">≥</span>}
        {measure.show(value.value)}
      </>
    )
  }
  const [from, to] = [figureOf(before), figureOf(after)]
  const larger = Math.max(from?.value ?? 0, to?.value ?? 0)
  const show = (amount: number) => measure.show(measure.show === tokens ? asTokensShow(amount, larger) : amount)
  const change = changeOf(from, to, measure.show === dollars ? asDollarsShow : undefined)
  const isRough = change?.sureness === 'as-logged'
  const tone = !change || isRough || measure.isNeutral ? 'muted' : change.amount > 0 ? 'error' : 'completed'
  return (
    <>
      <td class="number first">{cell(before)}</td>
      <td class="number">{cell(after)}</td>
      <td class={classes('number', tone)}>
        {!change && <Unknown why="The logs do not tell how it changed." />}
        {change && Math.abs(change.amount) > 0.0005 && (
          <>
            {change.amount > 0 ? '+' : '−'}
            {show(Math.abs(change.amount))}
            {change.sureness === 'or-more' && ' or more'}
            {isRough && <span class="bound"> as logged</span>}
          </>
        )}
      </td>
    </>
  )
}

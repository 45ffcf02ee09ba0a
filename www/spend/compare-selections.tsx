/** Two selections of requests side by side, such as before and after a date. It gives figures and no verdict. */

import type { ComponentChildren } from 'preact'
import { useMemo } from 'preact/hooks'
import type { Cost, LibraryView, Scope, SessionSummary } from 'sidetrace'
import { largest, sorted, sum } from '../lib/collections.js'
import {
  addCosts,
  categoryName,
  costsByCategory,
  count,
  dayOf,
  dollars,
  isAtLeast,
  isValueKey,
  NO_VALUE,
  periodName,
  plural,
  readSpan,
  SPEND_KEYS,
  totalTokens,
  type ValueKey,
} from '../lib/format.js'
import { Swatch } from '../profile/figures.js'
import { edit, type Route } from '../state/route.js'
import { Empty, Section, Sideways } from '../ui/blocks.js'
import { Money, Unknown } from '../ui/figures.js'
import { valueLabel } from './labels.js'
import { KeySelect } from './spend-tab.js'
import { type Spread, spreadOf } from './spread.js'

const KEYS = Object.keys(SPEND_KEYS).filter(isValueKey)

interface Side {
  name: string
  /** Those that made a request of this side, each with the cost of only those. */
  sessions: SessionSummary[]
  cost: Cost
  spread: Spread | null
  categories: Map<string, number>
}

interface Props {
  /** With its text, since the sides are chosen by real names. Only figures are drawn from it. */
  source: LibraryView
  sessions: readonly SessionSummary[]
  place: Route
}

export function CompareSelections({ source, sessions, place }: Props) {
  const key = place.split && isValueKey(place.split) ? place.split : undefined
  const sessionIds = useMemo(() => sessions.map(({ id }) => id), [sessions])
  const values = useMemo(
    () => (key ? source.spend({ by: [key], sessionIds }).rows.map((row) => row[key] ?? NO_VALUE) : []),
    [source, sessionIds, key],
  )
  const cut = (place.cut && readSpan(place.cut)?.start) || middleDay(sessions)
  const chosen = (value: string | undefined) => values.find((known) => known === value)
  const left = chosen(place.left) ?? values.find((value) => value !== place.right)
  const right = chosen(place.right) ?? values.find((value) => value !== left)

  const sides = useMemo((): [Side, Side] | null => {
    const side = (name: string, scope: Scope) => sideOf(name, source.within(scope), sessionIds)
    if (!key) {
      const day = periodName('day', dayOf(cut))
      return [side(`Before ${day}`, { until: cut }), side(`From ${day}`, { since: cut })]
    }
    if (left === undefined || right === undefined) return null
    const ofValue = (value: string) => side(labelOf(key, value), { where: { [key]: orNull(value) } })
    return [ofValue(left), ofValue(right)]
  }, [source, sessionIds, key, cut, left, right])

  const picker = (key: ValueKey, label: string, name: 'left' | 'right', value: string) => (
    <label class="inline-field">
      {label}
      <select
        value={values.indexOf(value)}
        onChange={(event) => edit({ left, right, [name]: values[event.currentTarget.selectedIndex] })}
      >
        {values.map((choice, at) => (
          <option key={at} value={at}>
            {labelOf(key, choice)}
          </option>
        ))}
      </select>
    </label>
  )
  const setCut = (day: string) => {
    // Typing a year passes through 0002, 0020 and 0202.
    if (day >= '1970') edit({ cut: day })
  }

  return (
    <div class="selections">
      <div class="toolbar">
        <KeySelect
          label="Split by"
          value={key}
          keys={KEYS}
          none="Date"
          onChange={(split) => edit({ split: split ?? 'date', left: undefined, right: undefined })}
        />
        {!key && (
          <label class="inline-field">
            at
            <input
              type="date"
              max="9999-12-31"
              value={dayOf(cut)}
              onChange={(event) => setCut(event.currentTarget.value)}
            />
          </label>
        )}
        {key && left && right && picker(key, 'A', 'left', left)}
        {key && left && right && picker(key, 'B', 'right', right)}
      </div>
      {sides ? (
        <Sides sides={sides} />
      ) : (
        <Empty title="These requests do not differ in that">Split them by something else.</Empty>
      )}
    </div>
  )
}

function Sides({ sides }: { sides: [Side, Side] }) {
  const [a, b] = sides
  const inBoth = a.sessions.length + b.sessions.length - new Set(sides.flatMap(idsOf)).size
  const most = largest(sides, ({ spread }) => spread?.most ?? 0)
  const perSession = (side: Side, category: string) =>
    (side.categories.get(category) ?? 0) / (side.sessions.length || 1)
  const categories = sorted(
    [...new Set(sides.flatMap((side) => [...side.categories.keys()]))],
    (category) => sum(sides, (side) => perSession(side, category)),
    true,
  )

  const row = (title: ComponentChildren, cell: (side: Side) => ComponentChildren, key?: string) => (
    <tr key={key}>
      <th scope="row">{title}</th>
      {sides.map((side, at) => (
        <td key={at} class="number">
          {cell(side)}
        </td>
      ))}
    </tr>
  )
  const ofSpread = (cell: (spread: Spread) => ComponentChildren) => (side: Side) =>
    side.spread ? cell(side.spread) : <Unknown />
  const table = (title: string, rows: ComponentChildren) => (
    <Section title={title}>
      <Sideways label={`${title}, table`}>
        <table class="plain">
          <thead>{row(null, ({ name }) => name)}</thead>
          <tbody>{rows}</tbody>
        </table>
      </Sideways>
    </Section>
  )

  return (
    <>
      <div class="selections-tables">
        {table(
          'Cost a session',
          <>
            {row('Sessions', ({ sessions }) => count(sessions.length))}
            {row('Cost in all', ({ cost }) => (
              <Money cost={cost} />
            ))}
            {row(
              'Mean',
              ofSpread(({ mean }) => dollars(mean)),
            )}
            {row(
              'Median',
              ofSpread(({ median }) => dollars(median)),
            )}
            {row(
              'Middle half',
              ofSpread((it) => `${dollars(it.lowerQuartile)} – ${dollars(it.upperQuartile)}`),
            )}
            {row(
              'Least and most',
              ofSpread((it) => `${dollars(it.least)} – ${dollars(it.most)}`),
            )}
            {row(
              'Spread',
              ofSpread((spread) => <BoxPlot spread={spread} most={most} />),
            )}
          </>,
        )}
        {table(
          'Mean a session, by category',
          categories.map((category) =>
            row(
              <>
                <Swatch category={category} /> {categoryName(category)}
              </>,
              (side) => (side.spread ? dollars(perSession(side, category)) : <Unknown />),
              category,
            ),
          ),
        )}
      </div>
      <p class="footnote faint small">
        Sessions differ in their work too, so a difference need not come from what was changed.
        {inBoth > 0 && ` ${plural(inBoth, 'session')} made requests on both sides, and each side counts only its own.`}
        {sides.some(({ cost }) => isAtLeast(cost)) &&
          ' Some spend is missing from the logs or has no price, and is not in these figures.'}
      </p>
    </>
  )
}

/** The whole range as a line, the middle half as a box and the median as a mark, on a scale from 0 to `most`. */
function BoxPlot({ spread, most }: { spread: Spread; most: number }) {
  const between = (from: number, to: number) => ({
    left: `${(100 * from) / (most || 1)}%`,
    width: `${(100 * (to - from)) / (most || 1)}%`,
  })
  return (
    <span class="box-plot" aria-hidden="true">
      <span class="whole" style={between(spread.least, spread.most)} />
      <span class="half" style={between(spread.lowerQuartile, spread.upperQuartile)} />
      <span class="median" style={between(spread.median, spread.median)} />
    </span>
  )
}

function sideOf(name: string, view: LibraryView, sessionIds: readonly string[]): Side {
  const chosen = new Set(sessionIds)
  const sessions = view.summaries.filter(({ id, usage }) => chosen.has(id) && totalTokens(usage) > 0)
  return {
    name,
    sessions,
    cost: addCosts(sessions.map(({ cost }) => cost)),
    spread: spreadOf(sessions.map(({ cost }) => cost.usd)),
    categories: new Map(costsByCategory(view.profile({ sessionIds: idsOf({ sessions }) }).rows)),
  }
}

/** The start of the day on which the middle one of the sessions began, so that the sides are about equal. */
function middleDay(sessions: readonly SessionSummary[]): number {
  const days = sessions.flatMap(({ startedAt }) => (startedAt ? dayOf(startedAt) : [])).sort()
  const day = days.slice(Math.floor(days.length / 2)).find((later) => later !== days[0]) ?? days[0]
  return readSpan(day ?? 'today')?.start ?? 0
}

const idsOf = ({ sessions }: Pick<Side, 'sessions'>) => sessions.map(({ id }) => id)
const orNull = (value: string) => (value === NO_VALUE ? null : value)
const labelOf = (key: ValueKey, value: string) => valueLabel(key, orNull(value))

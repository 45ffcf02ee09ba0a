/** The rows of a grouping as bars: one for each value of the first key, in parts by the second. */

import type { SpendKey, SpendRow } from 'sidetrace'
import { groupBy, sorted, sum } from '../lib/collections.js'
import { isAtLeast } from '../lib/format.js'

/** More colours than these cannot be told apart. */
const MOST_SERIES = 6

/** A value of the second key, or all the smallest ones together. */
export interface Series {
  values: (string | null)[]
  usd: number
  tone: string
}

export interface Stack {
  value: string | null
  usd: number
  isAtLeast: boolean
  parts: { series: Series; usd: number }[]
}

const usdOf = (rows: readonly SpendRow[]) => sum(rows, ({ cost }) => cost.usd)

/** In the order of `rows`, with the costliest series first in each. */
export function stacksOf(rows: readonly SpendRow[], first: SpendKey, second: SpendKey | undefined) {
  const secondOf = (row: SpendRow) => (second && row[second]) ?? null
  const ranked = sorted([...groupBy(rows, secondOf)], ([, members]) => usdOf(members), true)
  const named = ranked.length > MOST_SERIES ? ranked.slice(0, MOST_SERIES - 1) : ranked
  const series = named.map(
    ([value, members], at): Series => ({ values: [value], usd: usdOf(members), tone: `series${at}` }),
  )
  const rest = ranked.slice(named.length)
  if (rest.length > 0) {
    const usd = sum(rest, ([, members]) => usdOf(members))
    series.push({ values: rest.map(([value]) => value), usd, tone: 'unexplained' })
  }

  const seriesOf = new Map(series.flatMap((one) => one.values.map((value) => [value, one] as const)))
  const stacks = [...groupBy(rows, (row) => row[first] ?? null)].map(([value, members]): Stack => {
    const bySeries = groupBy(members, (row) => seriesOf.get(secondOf(row)))
    const parts = series.map((one) => ({ series: one, usd: usdOf(bySeries.get(one) ?? []) }))
    return {
      value,
      usd: usdOf(members),
      isAtLeast: members.some(({ cost }) => isAtLeast(cost)),
      parts: parts.filter(({ usd }) => usd > 0),
    }
  })
  return { stacks, series }
}

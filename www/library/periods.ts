/** Days gathered into as many bars as can be read. */

import type { DayCost } from 'sidetrace'
import { groupBy, sum } from '../lib/collections.js'

export type Unit = 'day' | 'week' | 'month' | 'year'

export interface Period {
  /** Counted from the first period, with those in which nothing was spent. */
  slot: number
  from: string
  to: string
  usd: number
}

const DAY_MS = 86_400_000
const MOST_BARS = 62
/** Day 0, the first of January 1970, was a Thursday, and a week begins on Monday. */
const WEEKDAY_OF_DAY_0 = 3

/** How a unit numbers its periods, and when each begins. A day's name is read as UTC, so no time zone comes in. */
const UNITS: Record<Unit, { numberOf: (day: Date) => number; startOf: (number: number) => number }> = {
  day: { numberOf: (day) => day.getTime() / DAY_MS, startOf: (number) => number * DAY_MS },
  week: {
    numberOf: (day) => Math.floor((day.getTime() / DAY_MS + WEEKDAY_OF_DAY_0) / 7),
    startOf: (number) => (number * 7 - WEEKDAY_OF_DAY_0) * DAY_MS,
  },
  month: {
    numberOf: (day) => day.getUTCFullYear() * 12 + day.getUTCMonth(),
    startOf: (number) => Date.UTC(Math.floor(number / 12), number % 12),
  },
  year: { numberOf: (day) => day.getUTCFullYear(), startOf: (number) => Date.UTC(number, 0) },
}

/** Periods that follow each other have numbers that do. `day` may also name a month, as in `2026-03`. */
export function periodNumber(unit: Unit, day: string): number {
  return UNITS[unit].numberOf(new Date(day))
}

/** `days` are oldest first. */
export function periodsOf(days: readonly DayCost[]): { unit: Unit; periods: Period[] } {
  const [first, last] = [days[0], days.at(-1)]
  if (!first || !last) return { unit: 'day', periods: [] }
  const numberIn = (unit: Unit, { day }: DayCost) => periodNumber(unit, day)
  const unit =
    (['day', 'week', 'month'] as const).find((unit) => numberIn(unit, last) - numberIn(unit, first) < MOST_BARS) ??
    'year'
  const nameOf = (time: number) => new Date(time).toISOString().slice(0, 10)
  const periods = [...groupBy(days, (day) => numberIn(unit, day))].map(([number, members]) => ({
    slot: number - numberIn(unit, first),
    from: nameOf(UNITS[unit].startOf(number)),
    to: nameOf(UNITS[unit].startOf(number + 1) - DAY_MS),
    usd: sum(members, ({ usd }) => usd),
  }))
  return { unit, periods }
}

/** The engine has no time zones, so it asks the platform's. */

import { badInput } from '../input/capture.js'

const QUARTER_HOUR_MS = 15 * 60_000
/** No zone is further from UTC than this many quarters of an hour. */
const MOST_QUARTERS = 15 * 4

export type DayNamer = (time: number) => string

/** Names the day of an instant, as in `2026-03-01`. */
export function dayNamer(timeZone: string | undefined): DayNamer {
  let format: Intl.DateTimeFormat
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' })
  } catch {
    throw badInput(timeZone, 'a time zone such as Europe/Paris')
  }
  return (time) => format.format(time).replace(/(\d+)\/(\d+)\/(\d+)/, '$3-$1-$2')
}

/** The first instant that `dayOf` gives this day or a later one. A day need not begin at midnight. */
export function startOfDay(day: string, dayOf: DayNamer): number {
  let time = Date.parse(day) - MOST_QUARTERS * QUARTER_HOUR_MS
  const last = Date.parse(day) + MOST_QUARTERS * QUARTER_HOUR_MS
  while (time < last && dayOf(time) < day) time += QUARTER_HOUR_MS
  return time
}

const offsetFormats = new Map<string, Intl.DateTimeFormat>()

/** How many minutes a zone's clocks are ahead of UTC at an instant. Undefined if there is no such zone. */
export function offsetMinutes(timeZone: string, time: number): number | undefined {
  try {
    const format =
      offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' })
    offsetFormats.set(timeZone, format)
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? []
    return (sign === '-' ? -1 : 1) * (60 * Number(hours) + Number(minutes))
  } catch {
    return undefined
  }
}

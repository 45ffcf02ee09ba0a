/** Times as text: in English, and in the reader's time zone. */

import { UNKNOWN } from './numbers.js'

type Time = string | number | null | undefined

function timeFormat(options: Intl.DateTimeFormatOptions): (time: Time) => string {
  let format: Intl.DateTimeFormat | undefined
  return (time) => {
    format ??= new Intl.DateTimeFormat('en-US', { ...options, hourCycle: 'h23' })
    return time == null ? UNKNOWN : format.format(new Date(time))
  }
}

export const clock = timeFormat({ hour: '2-digit', minute: '2-digit' })
export const exactClock = timeFormat({ hour: '2-digit', minute: '2-digit', second: '2-digit' })
export const monthAndDay = timeFormat({ month: 'short', day: 'numeric' })
export const monthAndYear = timeFormat({ year: 'numeric', month: 'short' })
export const date = timeFormat({ year: 'numeric', month: 'short', day: 'numeric' })

export function dateAndClock(time: Time): string {
  return time == null ? UNKNOWN : `${date(time)} ${clock(time)}`
}

/** `2026-03-01`, like the days of an overview. */
export function dayOf(time: string | number): string {
  const local = new Date(time)
  return new Date(local.getTime() - local.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
}

export function elapsedMs(span: { startedAt: string | null; endedAt: string | null }): number | null {
  return span.startedAt && span.endedAt ? Date.parse(span.endedAt) - Date.parse(span.startedAt) : null
}

/** Numbers and times as text. The page is in English, and shows times in the viewer's time zone. */

import type { Usage } from 'sidetrace'

/** Stands for a value that the logs do not give. */
export const UNKNOWN = '–'

type Time = string | number | null | undefined

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 })
const cents = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 })
const short = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 })
const timeFormat = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en-US', { ...options, hourCycle: 'h23' })
  return (time: Time) => (time == null ? UNKNOWN : format.format(new Date(time)))
}

export const clock = timeFormat({ hour: '2-digit', minute: '2-digit' })
export const exactClock = timeFormat({ hour: '2-digit', minute: '2-digit', second: '2-digit' })
export const monthAndDay = timeFormat({ month: 'short', day: 'numeric' })
export const date = timeFormat({ year: 'numeric', month: 'short', day: 'numeric' })

export function dateAndClock(time: Time): string {
  return time == null ? UNKNOWN : `${date(time)} ${clock(time)}`
}

/** `2026-03-01`, like the days of an overview. */
export function dayOf(time: string | number): string {
  const local = new Date(time)
  return new Date(local.getTime() - local.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
}

export function count(value: number): string {
  return whole.format(value)
}

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${value === 1 ? noun : nouns}`
}

export function tokens(value: number | null | undefined): string {
  return value == null ? UNKNOWN : short.format(value).replace('K', 'k')
}

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadInputTokens + usage.cacheCreationInputTokens
}

export function dollars(usd: number | null | undefined): string {
  if (usd == null) return UNKNOWN
  if (usd > 0 && usd < 0.01) return usd < 0.001 ? '<$0.001' : `$${usd.toFixed(3)}`
  return `$${(usd >= 1000 ? whole : cents).format(usd)}`
}

/** Rounded down, like the findings, so that 79.6% is not shown as the 80% at which a tier begins. */
export function percent(value: number): string {
  return value > 0 && value < 1 ? '<1%' : `${Math.floor(value + 1e-9)}%`
}

export function duration(ms: number | null | undefined): string {
  if (ms == null) return UNKNOWN
  if (ms < 1000) return `${Math.round(ms)}ms`
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`
  const seconds = Math.round(ms / 1000)
  const pair = (large: number, unit: string, small: number, smallUnit: string) =>
    `${Math.floor(large)}${unit} ${String(Math.floor(small)).padStart(2, '0')}${smallUnit}`
  if (seconds < 60) return `${seconds}s`
  if (seconds < 3600) return pair(seconds / 60, 'm', seconds % 60, 's')
  if (seconds < 86_400) return pair(seconds / 3600, 'h', (seconds / 60) % 60, 'm')
  return pair(seconds / 86_400, 'd', (seconds / 3600) % 24, 'h')
}

export function elapsedMs(span: { startedAt: string | null; endedAt: string | null }): number | null {
  return span.startedAt && span.endedAt ? Date.parse(span.endedAt) - Date.parse(span.startedAt) : null
}

export function bytes(value: number): string {
  if (value >= 1e9) return `${(value / 1e9).toFixed(2)} GB`
  return value >= 1e6 ? `${(value / 1e6).toFixed(1)} MB` : `${Math.ceil(value / 1e3)} kB`
}

/** A model's id without its vendor and date. */
export function shortModel(model: string | null): string {
  return model?.replace(/^.*claude-|-\d{8}(-v\d.*)?$/g, '') ?? UNKNOWN
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ')
}

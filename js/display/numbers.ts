/** Numbers as text, the same on the page and in a terminal. */

import type { Usage } from '../model.js'

/** Stands for a value that the logs do not give. */
export const UNKNOWN = '–'

/** Made at first use, since the status line seldom needs one and the first takes milliseconds. */
function numberFormat(options: Intl.NumberFormatOptions): (value: number) => string {
  let format: Intl.NumberFormat | undefined
  return (value) => {
    format ??= new Intl.NumberFormat('en-US', options)
    return format.format(value)
  }
}

const cents = numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 })
const compact = numberFormat({ notation: 'compact', maximumSignificantDigits: 3 })

const whole = numberFormat({ maximumFractionDigits: 0 })

/** A small count needs no format, which spares most runs of the command from making one. */
export const count = (value: number) =>
  Number.isInteger(value) && Math.abs(value) < 1000 ? String(value) : whole(value)

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${value === 1 ? noun : nouns}`
}

export function tokens(value: number | null | undefined): string {
  return value == null ? UNKNOWN : compact(value).replace('K', 'k')
}

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadInputTokens + usage.cacheCreationInputTokens
}

/** A smaller amount does not round to a cent, and gets a third decimal. */
export const LEAST_CENT_USD = 0.0095

export function dollars(usd: number | null | undefined): string {
  if (usd == null) return UNKNOWN
  if (usd > 0 && usd < LEAST_CENT_USD) return usd < 0.001 ? '<$0.001' : `$${usd.toFixed(3)}`
  return `$${usd >= 1000 ? count(usd) : cents(usd)}`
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

export function bytes(value: number): string {
  if (value >= 1e9) return `${(value / 1e9).toFixed(2)} GB`
  return value >= 1e6 ? `${(value / 1e6).toFixed(1)} MB` : `${Math.ceil(value / 1e3)} kB`
}

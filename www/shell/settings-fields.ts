/** Settings as the text of a form's fields, and back. */

import type { Price, Settings } from 'sidetrace'
import { count, messageOf, readDollars, readPercent, readWindow } from '../lib/format.js'

export const TIERS = { Low: 55, Warning: 70, Critical: 80, Emergency: 88 }
export const RATES: Record<keyof Price, string> = {
  input: 'Input',
  output: 'Output',
  cacheRead: 'Cache read',
  cacheWrite5m: 'Write 5m',
  cacheWrite1h: 'Write 1h',
}
export const RATE_KEYS = Object.keys(RATES) as (keyof Price)[]

/** By field name: `window`, a tier, or `window` or a rate followed by a space and a model. */
export type Fields = ReadonlyMap<string, string>

export function fieldsOf({ windowTokens, tiers, prices = {}, windows = {} }: Settings): Fields {
  const fields = new Map<string, string>()
  if (windowTokens != null) fields.set('window', count(windowTokens))
  for (const [at, tier] of Object.keys(TIERS).entries()) if (tiers) fields.set(tier, String(tiers[at]))
  for (const [model, tokens] of Object.entries(windows)) fields.set(`window ${model}`, count(tokens))
  for (const [model, price] of Object.entries(prices)) {
    for (const key of RATE_KEYS) if (price[key] != null) fields.set(`${key} ${model}`, String(price[key]))
  }
  return fields
}

/** `settings` with only the edited fields changed. Throws a message that names the field. */
export function withEdits(settings: Settings, edits: Fields, builtInOf: (model: string) => Price | null): Settings {
  const edited = <T>(name: string, label: string, read: (typed: string) => T, before: T | undefined) => {
    const typed = edits.get(name)?.trim()
    try {
      return typed === undefined ? before : typed ? read(typed) : undefined
    } catch (error) {
      throw new Error(`${label}: “${typed}” ${messageOf(error)}.`)
    }
  }
  const starts = Object.keys(TIERS).map((tier, at) => edited(tier, tier, readPercent, settings.tiers?.[at]))
  const tiers = Object.values(TIERS).map((usual, at) => starts[at] ?? usual) as Settings['tiers']
  const prices = new Map(Object.entries(settings.prices ?? {}))
  const windows = new Map(Object.entries(settings.windows ?? {}))
  const models = [...edits.keys()].flatMap((name) => (name.includes(' ') ? name.slice(name.indexOf(' ') + 1) : []))
  for (const model of new Set(models)) {
    const rates = RATE_KEYS.flatMap((key) => {
      const rate = edited(`${key} ${model}`, `${RATES[key]} of ${model}`, readDollars, prices.get(model)?.[key])
      return rate === undefined ? [] : [[key, rate] as const]
    })
    const price = completed(model, Object.fromEntries(rates), builtInOf(model))
    if (price) prices.set(model, price)
    else prices.delete(model)
    const window = edited(`window ${model}`, `Window of ${model}`, readWindow, windows.get(model))
    if (window === undefined) windows.delete(model)
    else windows.set(model, window)
  }
  const next: Settings = {
    ...settings,
    windowTokens: edited('window', 'Window', readWindow, settings.windowTokens),
    tiers: starts.some((start) => start !== undefined) ? tiers : undefined,
    prices: prices.size > 0 ? Object.fromEntries(prices) : undefined,
    windows: windows.size > 0 ? Object.fromEntries(windows) : undefined,
  }
  return Object.fromEntries(Object.entries(next).filter(([, value]) => value !== undefined))
}

/** The rates that were typed over the built-in ones, or null if they change nothing. Cache rates follow a typed input. */
function completed(model: string, typed: Partial<Price>, builtIn: Price | null): Price | null {
  if (RATE_KEYS.every((key) => typed[key] === undefined || typed[key] === builtIn?.[key])) return null
  const kept = typed.input === undefined ? builtIn : { output: builtIn?.output }
  const { input, output, ...cache } = { ...kept, ...typed }
  if (input !== undefined && output !== undefined) return { input, output, ...cache }
  throw new Error(`${model} needs both an input and an output price, since it has no built-in ones.`)
}

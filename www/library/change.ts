/** What can truly be said about the change from one figure to another, when either may be a lower bound. */

import type { Cost } from 'sidetrace'
import { isAtLeast, knownUsd, LEAST_CENT_USD } from '../lib/format.js'

export interface Figure {
  value: number
  isAtLeast: boolean
  /** Some of it was logged and has no price, so not even what was logged is known. */
  isUnpriced?: boolean
}

export interface Change {
  /** Always the difference of the two figures as they are shown. */
  amount: number
  /** `or-more` is at least this far in the same direction. With `as-logged` the true change may have the other sign. */
  sureness: 'exact' | 'or-more' | 'as-logged'
}

export function exactly(value: number | null): Figure | null {
  return value === null ? null : { value, isAtLeast: false }
}

export function costFigure(cost: Cost): Figure | null {
  const value = knownUsd(cost)
  return value === null ? null : { value, isAtLeast: isAtLeast(cost), isUnpriced: cost.unpricedModels.length > 0 }
}

/** Null if nothing can be said. `round` gives a value as it is shown. */
export function changeOf(before: Figure | null, after: Figure | null, round = (value: number) => value): Change | null {
  if (!before || !after) return null
  const amount = round(after.value) - round(before.value)
  if (!before.isAtLeast && !after.isAtLeast) return { amount, sureness: 'exact' }
  // What is missing from the larger side can only widen the gap.
  const smaller = amount > 0 ? before : after
  if (amount !== 0 && !smaller.isAtLeast) return { amount, sureness: 'or-more' }
  return before.isUnpriced || after.isUnpriced ? null : { amount, sureness: 'as-logged' }
}

/** Rounded as `dollars` writes it. */
export function asDollarsShow(usd: number): number {
  if (usd >= 1000) return Math.round(usd)
  return Number(usd.toFixed(usd < LEAST_CENT_USD ? 3 : 2))
}

/** A change in tokens with no more digits than the larger figure shows: from 73.8k to 71.9k is 1.9k, not 1.91k. */
export function asTokensShow(amount: number, larger: number): number {
  const step = 10 ** Math.max(Math.floor(Math.log10(larger)) - 2, 0)
  return Math.round(amount / step) * step || amount
}

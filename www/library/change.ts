/** What can truly be said about the change from one figure to another, when either may be a lower bound. */

import type { Cost } from 'sidetrace'
import { estimatedUsd, isAtLeast, knownUsd } from '../lib/format.js'

export interface Figure {
  value: number
  isAtLeast: boolean
  /** For a lower bound: what it probably is, if anything tells. */
  estimate: number | null
}

export interface Change {
  amount: number
  /** `or-more` is at least this far in the same direction. `about` may even have the other sign. */
  sureness: 'exact' | 'or-more' | 'about'
}

export function exactly(value: number | null): Figure | null {
  return value === null ? null : { value, isAtLeast: false, estimate: value }
}

export function costFigure(cost: Cost): Figure | null {
  const value = knownUsd(cost)
  if (value === null || !isAtLeast(cost)) return exactly(value)
  return { value, isAtLeast: true, estimate: estimatedUsd(cost) }
}

/** Null if nothing can be said. */
export function changeOf(before: Figure | null, after: Figure | null): Change | null {
  if (!before || !after) return null
  const amount = after.value - before.value
  if (!before.isAtLeast && !after.isAtLeast) return { amount, sureness: 'exact' }
  // What is missing from the larger side can only widen the gap.
  const smaller = amount > 0 ? before : after
  if (amount !== 0 && !smaller.isAtLeast) return { amount, sureness: 'or-more' }
  if (before.estimate === null || after.estimate === null) return null
  return { amount: after.estimate - before.estimate, sureness: 'about' }
}

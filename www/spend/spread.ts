/** How some amounts are spread. */

import { sum } from '../lib/collections.js'

export interface Spread {
  mean: number
  least: number
  lowerQuartile: number
  median: number
  upperQuartile: number
  most: number
}

/** Null for no amounts. A quartile that falls between two amounts is interpolated. */
export function spreadOf(amounts: readonly number[]): Spread | null {
  if (amounts.length === 0) return null
  const ordered = amounts.toSorted((a, b) => a - b)
  const quantile = (share: number) => {
    const place = share * (ordered.length - 1)
    const [below = 0, above = 0] = [ordered[Math.floor(place)], ordered[Math.ceil(place)]]
    return below + (above - below) * (place % 1)
  }
  return {
    mean: sum(amounts, (amount) => amount) / amounts.length,
    least: quantile(0),
    lowerQuartile: quantile(0.25),
    median: quantile(0.5),
    upperQuartile: quantile(0.75),
    most: quantile(1),
  }
}

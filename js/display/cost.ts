/** Costs, with what is unsure about them. */

import type { Cost, SessionSummary } from '../model.js'
import { dollars, UNKNOWN } from './numbers.js'

/** Whether more was spent than `usd` says. */
export function isAtLeast(cost: Cost): boolean {
  return cost.isLowerBound || cost.unpricedModels.length > 0
}

/** Null where nothing of it is known, which is not the same as $0. */
export function knownUsd(cost: Cost): number | null {
  return cost.usd === 0 && isAtLeast(cost) ? null : cost.usd
}

/** What was logged, and the estimate of what was not. Null if the rest has none: an unpriced model could cost anything. */
export function estimatedUsd(cost: Cost): number | null {
  if (!isAtLeast(cost)) return cost.usd
  return cost.missingUsd == null || cost.unpricedModels.length > 0 ? null : cost.usd + cost.missingUsd
}

/** The total of a group of rows, as unsure as the least sure of them. It equals the engine's total of the same rows. */
export function addCosts(costs: readonly Cost[]): Cost {
  const missing = costs.flatMap((cost) => cost.missingUsd ?? [])
  const hasNoEstimate = costs.some((cost) => cost.isLowerBound && cost.missingUsd === null)
  return {
    usd: costs.reduce((total, { usd }) => total + usd, 0),
    isLowerBound: costs.some((cost) => cost.isLowerBound),
    missingUsd: missing.length > 0 && !hasNoEstimate ? missing.reduce((total, usd) => total + usd) : null,
    unpricedModels: [...new Set(costs.flatMap((cost) => cost.unpricedModels))].sort(),
  }
}

/** What counts of a session, and beside that its whole if only a part does. */
export function sessionCostText({ cost, whole }: SessionSummary): string {
  return whole ? `${costText(cost)} of ${costText(whole.cost)}` : costText(cost)
}

/** A cost with its doubt. Nothing known is never shown as $0. */
export function costText(cost: Cost): string {
  if (!isAtLeast(cost)) return dollars(cost.usd)
  if (cost.usd === 0) return cost.unpricedModels.length > 0 ? 'unpriced' : UNKNOWN
  // "At least less than" would say nothing.
  return cost.usd < 0.001 ? `≥$${cost.usd.toFixed(4)}` : `≥${dollars(cost.usd)}`
}

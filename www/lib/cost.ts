import type { Cost } from 'sidetrace'
import { sum } from './collections.js'
import { isAtLeast } from './format.js'

/** Null where nothing of it is known, which is not the same as $0. */
export function knownUsd(cost: Cost): number | null {
  return cost.usd === 0 && isAtLeast(cost) ? null : cost.usd
}

/** The total of a group of rows, as unsure as the least sure of them. */
export function addCosts(costs: readonly Cost[]): Cost {
  const missing = costs.flatMap((cost) => cost.missingUsd ?? [])
  return {
    usd: sum(costs, (cost) => cost.usd),
    isLowerBound: costs.some((cost) => cost.isLowerBound),
    missingUsd: missing.length > 0 ? sum(missing, (usd) => usd) : null,
    unpricedModels: [...new Set(costs.flatMap((cost) => cost.unpricedModels))],
  }
}

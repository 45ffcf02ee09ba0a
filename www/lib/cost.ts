import type { Cost } from 'sidetrace'
import { sum } from './collections.js'

/** The total of a group of rows, as unsure as the least sure of them. */
export function addCosts(costs: readonly Cost[]): Cost {
  return {
    usd: sum(costs, (cost) => cost.usd),
    isLowerBound: costs.some((cost) => cost.isLowerBound),
    unpricedModels: [...new Set(costs.flatMap((cost) => cost.unpricedModels))],
  }
}

/** `--by`: what requests cost, grouped. */

import type { Spend } from '../../api.js'
import {
  costText,
  count,
  isPeriodKey,
  projectNames,
  requestCount,
  SPEND_KEYS,
  shareOf,
  tokens,
  totalTokens,
} from '../../display/index.js'
import type { SpendKey } from '../../model.js'
import { type Cell, columns, shorten } from './layout.js'
import { asText, leftOut, type Selection, totalLines } from './selection.js'

const FIGURES = ['>SESSIONS', '>REQUESTS', '>TOKENS', '>COST', '>SHARE']
const ROWS_SHOWN = 40
const VALUE_LENGTH = 48

export function spendText({ rows, cost }: Spend, keys: readonly SpendKey[], selection: Selection): string {
  const { paint, showsAll } = selection
  // Dates run forwards, so there the first rows matter least.
  const isByDate = keys[0] !== undefined && isPeriodKey(keys[0])
  const limit = showsAll ? rows.length : ROWS_SHOWN
  const shown = isByDate ? rows.slice(Math.max(rows.length - limit, 0)) : rows.slice(0, limit)
  const projects = projectNames(rows.flatMap(({ project }) => project ?? []))

  const valueCell = (key: SpendKey, value: string | null | undefined): Cell => {
    if (value == null) return [SPEND_KEYS[key].none.toLowerCase(), 'dim']
    if (showsAll) return [value]
    return [shorten(key === 'project' ? (projects.get(value) ?? value) : value, VALUE_LENGTH)]
  }
  const cells = shown.map((row): Cell[] => [
    ...keys.map((key) => valueCell(key, row[key])),
    [count(row.sessions)],
    [requestCount(row.usage)],
    [tokens(totalTokens(row.usage))],
    [costText(row.cost)],
    [shareOf(row.cost.usd, cost.usd)],
  ])
  const headings = [...keys.map((key) => key.toUpperCase()), ...FIGURES]
  return asText([
    ...(cells.length > 0 ? columns(headings, cells, paint) : []),
    ...leftOut(rows.length - shown.length, isByDate ? 'earlier row' : 'smaller row', selection),
    ...totalLines(selection),
  ])
}

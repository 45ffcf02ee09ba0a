/** A profile's rows as a tree: category, then name, then target. An MCP server stands above its tools. */

import type { ProfileRow } from 'sidetrace'
import { groupBy, sum } from '../lib/collections.js'
import { categoryName, sourceName } from '../lib/format.js'
import { UNNAMED_START, WRITTEN } from './source.js'

export type Unit = 'dollars' | 'tokens'

export interface Node {
  /** The labels from the root down. */
  path: readonly string[]
  label: string
  /** The label is a file's path or a command's program. */
  isTarget: boolean
  category: string
  rows: readonly ProfileRow[]
  amount: number
  /** Largest first, without those of no amount. */
  children: Node[]
}

export function amountOf({ usd, tokens }: Pick<ProfileRow, 'usd' | 'tokens'>, unit: Unit): number {
  return unit === 'dollars' ? usd : tokens
}

/** Tells a row from the others of its profile, and finds the same row in an agent's. */
export function keyOf({ category, name, target }: Pick<ProfileRow, 'category' | 'name' | 'target'>): string {
  return JSON.stringify([category, name, target])
}

export function treeOf(rows: readonly ProfileRow[], unit: Unit): Node {
  const nodeOf = (path: string[], members: readonly ProfileRow[]): Node => {
    const depth = path.length
    const hasBelow = members.some((row) => labelsOf(row).length > depth)
    const groups = hasBelow && depth < 3 ? groupBy(members, (row) => labelsOf(row)[depth] ?? restOf(row, depth)) : []
    const label = path.at(-1) ?? 'Everything'
    return {
      path,
      label,
      isTarget: depth > 1 && members[0]?.target === label,
      category: members[0]?.category ?? '',
      rows: members,
      amount: sum(members, (row) => amountOf(row, unit)),
      children: [...groups]
        .map(([below, group]) => nodeOf([...path, below], group))
        .filter(({ amount }) => amount > 0)
        .sort((a, b) => b.amount - a.amount),
    }
  }
  return nodeOf([], rows)
}

/** The nodes from the root to `path`, as far as it still leads. */
export function lineTo(root: Node, path: readonly string[]): [Node, ...Node[]] {
  const next = root.children.find(({ label }) => label === path[0])
  return next ? [root, ...lineTo(next, path.slice(1))] : [root]
}

/** The label of a row that has none at a depth where others do. */
function restOf({ category }: ProfileRow, depth: number): string {
  return category === 'start' && depth === 1 ? UNNAMED_START : 'the rest'
}

function labelsOf(row: ProfileRow): string[] {
  const { category, name, server, target } = row
  const written = category === 'output' ? WRITTEN.get(name ?? '') : undefined
  // The causes of rebuilds all begin alike, and a bar has little room.
  const own =
    category === 'rebuild' ? sourceName(row)?.replace(/^(after (the|a)|with) /, '') : (written ?? sourceName(row))
  const below = server ? [`MCP ${server}`, name?.split('__').at(-1)] : [own, target]
  return [categoryName(category), ...below.filter((label) => label != null)]
}

/** The agent tree as the rows of a table. */

import type { Agent, Session } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import type { Branch } from '../ui/table.js'

/** An agent, or the helpers of one agent, which are folded away as a group. */
export interface AgentLine extends Branch {
  key: string
  agent: Agent | null
  helpers: readonly Agent[]
}

export function helpersKey(parentId: string | null): string {
  return `helpers of ${parentId}`
}

/**
 * `flipped` holds the keys of rows that are not as they start out: agents start open, groups of helpers closed.
 * It keeps a stack of its own, because a tree can be deeper than the call stack.
 */
export function agentLines(
  session: Session,
  flipped: ReadonlySet<string>,
  inOrder: (siblings: readonly AgentLine[]) => readonly AgentLine[],
): AgentLine[] {
  const family = familyOf(session)
  const linesOf = (agents: readonly Agent[], depth: number) =>
    inOrder(
      agents.map((agent) => {
        const isOpen = family.childrenOf(agent.id).length > 0 ? !flipped.has(agent.id) : undefined
        return { key: agent.id, agent, helpers: [], depth, isOpen }
      }),
    )
  const below = ({ agent, helpers, depth }: AgentLine): readonly AgentLine[] => {
    if (!agent) return linesOf(helpers, depth + 1)
    const children = family.childrenOf(agent.id)
    const key = helpersKey(agent.id)
    const group = { key, agent: null, helpers: children.filter(isHelper), depth: depth + 1, isOpen: flipped.has(key) }
    const workers = linesOf(
      children.filter((child) => !isHelper(child)),
      depth + 1,
    )
    return group.helpers.length > 0 ? [...workers, group] : workers
  }

  const lines: AgentLine[] = []
  const waiting = linesOf(family.childrenOf(null), 0).toReversed()
  for (let line = waiting.pop(); line; line = waiting.pop()) {
    lines.push(line)
    if (line.isOpen) for (const next of below(line).toReversed()) waiting.push(next)
  }
  return lines
}

/** `flipped`, changed so that `agent` has a row. */
export function revealing(session: Session, flipped: ReadonlySet<string>, agent: Agent): Set<string> {
  const next = new Set(flipped)
  for (const member of [...familyOf(session).ancestorsOf(agent), agent]) {
    if (member !== agent) next.delete(member.id)
    if (isHelper(member)) next.add(helpersKey(member.parentId))
  }
  return next
}

function isHelper(agent: Agent): boolean {
  return agent.kind === 'helper'
}

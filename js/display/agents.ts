/** What an agent is called. */

import type { Agent } from '../model.js'

/** An agent's session, or anything else that lists its agents. */
type Family = { agents: readonly Agent[] }

interface Naming {
  number: string | null
  label: string
}

/** The key by which agents are grouped: its type, else its kind. The engine's `agentType` fields hold the same. */
export function agentType(agent: Agent): string {
  return agent.subagentType ?? agent.kind
}

/** Several agents of a session can share it. */
export function agentName(agent: Agent): string {
  return agent.kind === 'main' ? 'main' : (agent.name ?? agentType(agent))
}

/** `#2`, for an agent that shares its name. */
export function agentNumber(session: Family, id: string): string | null {
  return namingsOf(session.agents).get(id)?.number ?? null
}

/** Short, and like no other in the session: `alice`, `builder #2`, `agent_a in flour`. */
export function agentLabel(session: Family, id: string): string {
  return namingsOf(session.agents).get(id)?.label ?? id
}

/** A session is replaced when it grows, never changed, so this cannot go stale. */
const known = new WeakMap<readonly Agent[], Map<string, Naming>>()

function namingsOf(agents: readonly Agent[]): Map<string, Naming> {
  const namings = known.get(agents) ?? nameAll(agents)
  known.set(agents, namings)
  return namings
}

function nameAll(agents: readonly Agent[]): Map<string, Naming> {
  const numbers = numberNamesakes(agents)
  const words = new Map(agents.map((agent) => [agent.id, `${agentName(agent)} ${numbers.get(agent) ?? ''}`.trimEnd()]))
  return new Map(
    agents.map((agent) => {
      const label = [words.get(agent.id), words.get(hostOf(agent) ?? '')].filter(Boolean).join(' in ')
      return [agent.id, { number: numbers.get(agent) ?? null, label }]
    }),
  )
}

/** Namesakes are numbered as they started, so that a number lasts while the session grows. */
function numberNamesakes(agents: readonly Agent[]): Map<Agent, string> {
  const groups = new Map<string, Agent[]>()
  for (const agent of agents.toSorted((a, b) => startOf(a) - startOf(b))) {
    const key = `${agentName(agent)} ${hostOf(agent)}`
    const namesakes = groups.get(key) ?? []
    namesakes.push(agent)
    groups.set(key, namesakes)
  }
  const shared = [...groups.values()].filter((namesakes) => namesakes.length > 1)
  return new Map(shared.flatMap((namesakes) => namesakes.map((agent, at) => [agent, `#${at + 1}`])))
}

/** The peers inside a subagent reuse the names of those above it, so they are known by that subagent. */
function hostOf({ kind, parentId }: Agent): string | null {
  return kind === 'peer' && parentId !== 'main' ? parentId : null
}

/** An agent without times comes last. */
function startOf({ startedAt }: Agent): number {
  return startedAt ? Date.parse(startedAt) : Number.MAX_SAFE_INTEGER
}

/** Look-ups over a session's agents, and the labels that tell them apart. */

import type { Agent, Run, Session } from 'sidetrace'
import { cached, groupBy, sorted } from './collections.js'
import { typeOf } from './labels.js'

export const familyOf = cached((session: Session) => new Family(session))

export class Family {
  readonly #agents: readonly Agent[]
  readonly #byId: Map<string, Agent>
  readonly #byParent: Map<string | null, Agent[]>
  readonly #byCall = new Map<string, Agent[]>()
  readonly #numbers = new Map<Agent, number>()
  readonly #winnerId: string | null
  #callers: Map<string, Agent[]> | undefined

  constructor({ agents, winnerId }: Session) {
    this.#agents = agents
    this.#byId = new Map(agents.map((agent) => [agent.id, agent]))
    this.#byParent = groupBy(agents, (agent) => agent.parentId)
    this.#winnerId = winnerId
    for (const agent of agents) {
      for (const { toolUseId } of agent.runs) {
        if (toolUseId && !this.#byCall.get(toolUseId)?.push(agent)) this.#byCall.set(toolUseId, [agent])
      }
    }
    // Namesakes are numbered as they started, so that a number lasts while the session grows.
    for (const namesakes of groupBy(agents, (agent) => `${this.nameOf(agent)} ${hostOf(agent)}`).values()) {
      const inOrder = namesakes.length > 1 ? sorted(namesakes, startOf) : []
      for (const [index, agent] of inOrder.entries()) this.#numbers.set(agent, index + 1)
    }
  }

  get(id: string | null | undefined): Agent | undefined {
    return id == null ? undefined : this.#byId.get(id)
  }

  /** Like `get`, but also by the id of its dispatch, which stands in until an agent's file arrives. */
  find(id: string | undefined): Agent | undefined {
    return this.get(id) ?? this.startedBy(id)[0]
  }

  childrenOf(id: string | null): readonly Agent[] {
    return this.#byParent.get(id) ?? []
  }

  /** From the root down to its parent. */
  ancestorsOf(agent: Agent): Agent[] {
    const line = new Set<Agent>()
    // A saved report can have been edited into a cycle.
    for (let up = this.get(agent.parentId); up && !line.has(up); up = this.get(up.parentId)) line.add(up)
    return [...line].reverse()
  }

  /** The agents that a tool call started or resumed. */
  startedBy(toolUseId: string | null | undefined): readonly Agent[] {
    return this.#byCall.get(toolUseId ?? '') ?? []
  }

  /** Who made the call that began a run. An agent can be resumed by another than its parent. */
  callerOf(agent: Agent, { toolUseId }: Run): Agent | undefined {
    this.#callers ??= this.#findCallers()
    const callers = this.#callers.get(toolUseId ?? '') ?? []
    return callers.find(({ id }) => id === agent.parentId) ?? callers[0] ?? this.get(agent.parentId)
  }

  isWinner(agent: Agent): boolean {
    return agent.id === this.#winnerId || (agent.kind === 'peer' && agent.marks.some(({ kind }) => kind === 'winner'))
  }

  nameOf(agent: Agent): string {
    return agent.kind === 'main' ? 'main' : (agent.name ?? typeOf(agent))
  }

  /** `#2`, for an agent that shares its name. */
  numberOf(agent: Agent): string | null {
    return this.#numbers.has(agent) ? `#${this.#numbers.get(agent)}` : null
  }

  /** Its type, unless its name says that already. */
  typeBeside(agent: Agent): string | null {
    return agent.subagentType === this.nameOf(agent) ? null : agent.subagentType
  }

  /** Short, and like no other in the session: `alice`, `builder #2`, `agent_a in flour`. */
  labelOf(id: string): string {
    const agent = this.get(id)
    if (!agent) return id
    const host = this.get(hostOf(agent))
    const words = (one: Agent) => [this.nameOf(one), this.numberOf(one)].filter(Boolean).join(' ')
    return host ? `${words(agent)} in ${words(host)}` : words(agent)
  }

  /** What a label leaves unsaid: the type behind a name, or the job behind a number. */
  noteOf(id: string): string | null {
    const agent = this.get(id)
    return agent ? (this.typeBeside(agent) ?? (this.numberOf(agent) && agent.description)) : null
  }

  #findCallers(): Map<string, Agent[]> {
    const callers = new Map<string, Agent[]>()
    for (const agent of this.#agents) {
      for (const { id } of agent.toolCalls) {
        if (this.#byCall.has(id) && !callers.get(id)?.push(agent)) callers.set(id, [agent])
      }
    }
    return callers
  }
}

/** The peers inside a subagent reuse the names of those above it, so they are known by that subagent. */
function hostOf({ kind, parentId }: Agent): string | null {
  return kind === 'peer' && parentId !== 'main' ? parentId : null
}

function startOf({ startedAt }: Agent): number | null {
  return startedAt ? Date.parse(startedAt) : null
}

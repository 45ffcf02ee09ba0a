/** Look-ups over a session's agents, and the labels that tell them apart. */

import type { Agent, Run, Session } from 'sidetrace'
import { cached, groupBy } from './collections.js'
import { agentLabel, agentName, agentNumber } from './format.js'

export const familyOf = cached((session: Session) => new Family(session))

export class Family {
  readonly #agents: readonly Agent[]
  readonly #byId: Map<string, Agent>
  readonly #byParent: Map<string | null, Agent[]>
  readonly #byCall = new Map<string, Agent[]>()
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
    return agentName(agent)
  }

  numberOf(agent: Agent): string | null {
    return agentNumber({ agents: this.#agents }, agent.id)
  }

  /** Its type, unless its name says that already. */
  typeBeside(agent: Agent): string | null {
    return agent.subagentType === this.nameOf(agent) ? null : agent.subagentType
  }

  labelOf(id: string): string {
    return agentLabel({ agents: this.#agents }, id)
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

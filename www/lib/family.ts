/** Look-ups over a session's agents. */

import type { Agent, Session } from 'sidetrace'
import { cached, groupBy } from './collections.js'
import { typeOf } from './labels.js'

export const familyOf = cached((session: Session) => new Family(session))

export class Family {
  readonly #byId: Map<string, Agent>
  readonly #byParent: Map<string | null, Agent[]>
  readonly #byCall = new Map<string, Agent[]>()
  readonly #winnerId: string | null

  constructor({ agents, winnerId }: Session) {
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
  startedBy(toolUseId: string | null): readonly Agent[] {
    return this.#byCall.get(toolUseId ?? '') ?? []
  }

  isWinner(agent: Agent): boolean {
    return agent.id === this.#winnerId || (agent.kind === 'peer' && agent.marks.some(({ kind }) => kind === 'winner'))
  }

  labelOf(id: string): string {
    const agent = this.get(id)
    if (!agent) return id
    if (agent.kind === 'main') return 'main'
    // Without their names, only a number tells the voters apart.
    if (agent.kind === 'peer' && !agent.name) return `peer ${this.childrenOf(agent.parentId).indexOf(agent) + 1}`
    return agent.name ?? typeOf(agent)
  }
}

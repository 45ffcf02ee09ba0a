import type { Agent } from 'sidetrace'
import { cached } from './collections.js'

/** An agent's tool calls by id. */
export const callsOf = cached(({ toolCalls }: Agent) => new Map(toolCalls.map((call) => [call.id, call])))

/** A rebuild of the prompt cache in words: what came before it, and what it cost. */

import type { Agent, CacheRebuild } from 'sidetrace'
import { dollars, duration, rebuildCause, shortModel, tokens } from '../lib/format.js'

/** Reads on from "rebuilt": its cause, with the pause, the models or the call that show it. */
export function causeOf(rebuild: CacheRebuild, agent: Agent): string {
  const before = whatCameBefore(rebuild, agent)
  return before ? `${rebuildCause(rebuild.cause)} (${before})` : rebuildCause(rebuild.cause)
}

export function costOf({ tokens: size, extraUsd }: CacheRebuild): string {
  return `${tokens(size)} tokens were written again${extraUsd > 0 ? `, for an extra ${dollars(extraUsd)}` : ''}`
}

function whatCameBefore({ cause, pauseMs, timestamp }: CacheRebuild, agent: Agent): string | undefined {
  const pause = pauseMs === null ? undefined : `a pause of ${duration(pauseMs)}`
  if (!timestamp) return pause
  const at = agent.requests.startedAtMs.findLastIndex((time) => time !== null && time < Date.parse(timestamp))
  const previousMs = agent.requests.startedAtMs[at - 1] ?? Number.NEGATIVE_INFINITY
  const isBetween = (time: string | null) => time !== null && time < timestamp && Date.parse(time) >= previousMs
  if (cause === 'model') {
    const [from, to] = [at - 1, at].map((index) => agent.models[agent.requests.model[index] ?? -1]?.model)
    return from && to && from !== to ? `from ${shortModel(from)} to ${shortModel(to)}` : undefined
  }
  if (cause === 'skill') return agent.skills?.findLast((use) => isBetween(use.timestamp))?.canonicalName
  if (cause === 'tools') {
    const call = agent.toolCalls.findLast(({ startedAt }) => isBetween(startedAt))
    return call && ['the call before was', call.name, call.target].filter(Boolean).join(' ')
  }
  return pause
}

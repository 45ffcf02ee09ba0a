/** The way from the library to the agent with the largest context. */

import type { ComponentChildren } from 'preact'
import type { FullestAgent } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { count, percent, tokens } from '../lib/format.js'
import { toSession } from '../state/route.js'
import { Go } from '../ui/controls.js'

/** By the share of the window. One whose window is unknown comes after all others. */
export function fullness({ peakFill, peakTokens }: FullestAgent): number {
  return peakFill?.percent ?? -1 / (peakTokens + 1)
}

export function fullestOf(agents: readonly (FullestAgent | null)[]): FullestAgent | undefined {
  const known = agents.filter((agent) => agent !== null)
  return sorted(known, fullness, true)[0]
}

/** Shows its fill, unless `children` are given. */
export function FullestLink(props: { agent: FullestAgent; tabIndex?: number; children?: ComponentChildren }) {
  const { agent, children, tabIndex } = props
  const { sessionId, agentId, agentType, peakTokens, peakFill, isRough } = agent
  const isAbout = isRough && (peakFill?.percent ?? 1) >= 1
  return (
    <Go
      tabIndex={tabIndex}
      to={{ ...toSession(sessionId), agent: agentId }}
      title={`${agentType}, at ${count(peakTokens)} tokens`}
    >
      {children ?? `${isAbout ? '~' : ''}${peakFill ? percent(peakFill.percent) : tokens(peakTokens)}`}
    </Go>
  )
}

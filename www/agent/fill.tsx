/** How full a context got, and what that is measured against. */

import type { Context, WindowSource } from 'sidetrace'
import { classes, count, percent, tokens } from '../lib/format.js'
import { Bar, Unknown } from '../ui/figures.js'

const SOURCES: Partial<Record<WindowSource, string>> = {
  setting: 'from your settings',
  hook: 'reported by a hook',
  log: 'stated in the log',
  compaction: 'assumed from an automatic compaction',
  'larger-request': 'assumed from a request larger than the usual window',
  'main-agent': 'assumed to equal the main agent’s',
  'model-table': 'assumed from the model',
}

/** A compaction shows the limit that the program was set to, which need not be the model's window. */
export function windowNote({ windowTokens, windowSource, compactsAtTokens }: Context): string {
  if (windowTokens === null) return 'The window of this model is not known.'
  const isShared = windowSource === 'shared-compaction'
  const seen = isShared ? 'in another session of this project' : 'in this session'
  const point = compactsAtTokens && `Assumed to compact at about ${tokens(compactsAtTokens)}, as ${seen}.`
  if (point && (isShared || windowSource === 'compaction'))
    return `${point} Fills are shares of ${tokens(windowTokens)}.`
  const source = windowSource && SOURCES[windowSource]
  return `Window of ${tokens(windowTokens)}${source ? `, ${source}` : ''}.${point ? ` ${point}` : ''}`
}

export function PeakFill({ context }: { context: Context | null }) {
  if (!context) return <Unknown />
  const { peakFill, peakTokens, isWindowAssumed, isEstimate } = context
  const title = `${isEstimate ? 'An estimated' : 'Peak of'} ${count(peakTokens)} tokens. ${windowNote(context)}`
  const isRough = peakFill ? (isEstimate || isWindowAssumed) && peakFill.percent >= 1 : isEstimate
  return (
    <span class={classes('fill', peakFill && `tier-${peakFill.tier}`)} title={title}>
      {peakFill && <Bar share={peakFill.percent / 100} />}
      <span class="fill-value">
        {isRough && <span class="bound">~</span>}
        {peakFill ? percent(peakFill.percent) : tokens(peakTokens)}
      </span>
    </span>
  )
}

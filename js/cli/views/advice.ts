/** "What to change": the plan's saving, and each piece of advice with its change, its evidence and its fix. */

import { count, dollars, plural } from '../../display/index.js'
import type { Advice, Profile } from '../../model.js'
import { hanging } from './layout.js'
import { atMost, leftOut, type Selection } from './selection.js'
import { hasWidth, savingText, signed } from './what-if.js'

const SHOWN = { withSaving: 5, withoutSaving: 2, sessions: 3 }

export function adviceLines({ advice, plan, cost }: Profile, selection: Selection): string[] {
  if (advice.length === 0) return ['Nothing was found that would save 1% of the cost.']
  const [withSaving, withoutSaving] = [true, false].map((has) => advice.filter((it) => (it.savingUsd !== null) === has))
  const shown = [
    ...atMost(withSaving ?? [], SHOWN.withSaving, selection),
    ...atMost(withoutSaving ?? [], SHOWN.withoutSaving, selection),
  ]
  const indent = Math.max(...shown.map((piece) => amount(piece).length))
  const inPlan = advice.filter(({ changes, isTradeOff }) => changes.length > 0 && !isTradeOff).length
  const together = savingText(plan.savingUsd, plan.savingRangeUsd, cost.usd)
  return [
    ...(inPlan > 1
      ? hanging('', `The plan, ${plural(inPlan, 'piece')} replayed together. ${together}`, selection.width)
      : []),
    ...shown.flatMap((piece) => pieceLines(piece, indent, selection)),
    ...leftOut(advice.length - shown.length, 'smaller piece of advice', selection, 'smaller pieces of advice'),
  ]
}

/** What it saves, or else what its cause cost. */
function amount({ savingUsd, usd }: Advice): string {
  return savingUsd === null ? `cost ${dollars(usd)}` : dollars(savingUsd)
}

function pieceLines(piece: Advice, indent: number, selection: Selection): string[] {
  const { paint, width, shortId, summaries } = selection
  const { title, message, fix, changes, savingRangeUsd: range, isTradeOff, sessionIds } = piece
  const notes = [
    changes.join(' '),
    range && hasWidth(range) && `saves ${signed(range[0])} to ${signed(range[1])}`,
    isTradeOff && 'may cost quality, so not in the plan',
  ].filter(Boolean)
  const headline = notes.length > 0 ? `${title} (${notes.join('; ')})` : title
  const ids = atMost(sessionIds, SHOWN.sessions, selection).map(shortId)
  const more = sessionIds.length > ids.length ? ` and ${count(sessionIds.length - ids.length)} more` : ''
  const where = summaries.length > 1 && ids.length > 0 ? ` (${ids.join(', ')}${more})` : ''
  const margin = ' '.repeat(indent + 2)
  return [
    ...hanging(`${amount(piece).padStart(indent)}  `, headline, width).map((line) => paint('bold', line)),
    ...hanging(margin, `${message}${where}`, width),
    ...hanging(margin, `Fix: ${fix}`, width).map((line) => paint('green', line)),
  ]
}

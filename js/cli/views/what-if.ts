/** `--what-if`: what the same work would have cost under some changes. */

import { dollars, plural } from '../../display/index.js'
import type { WhatIf } from '../../model.js'
import { printable } from '../common/terminal.js'
import { type Cell, columns, hanging } from './layout.js'
import { asText, type Selection } from './selection.js'

type Range = readonly [number, number]

/** `subject` says what was replayed. */
export function whatIfText(result: WhatIf, subject: string, selection: Selection): string {
  const { paint, width } = selection
  const { loggedUsd, usd, savingUsd, savingRangeUsd, each, assumptions } = result
  const cells = each.map(({ change, savingUsd }): Cell[] => [[signed(savingUsd)], [change]])
  return asText([
    paint(
      'bold',
      printable(`${subject}, ${dollars(loggedUsd)} as logged and ${dollars(usd)} with ${changesText(each)}`),
    ),
    savingText(savingUsd, savingRangeUsd, loggedUsd),
    ...(each.length > 1
      ? ['', paint('bold', 'Each change alone'), ...columns(['>SAVES', 'CHANGE'], cells, paint)]
      : []),
    '',
    paint('bold', 'Assumptions'),
    ...assumptions.flatMap((sentence) => hanging('- ', sentence, width)),
  ])
}

function changesText(each: WhatIf['each']): string {
  return each.length === 1 && each[0] ? each[0].change : `${plural(each.length, 'change')} together`
}

/** `Saves $12.30 (18%), or from $9.10 to $14.00.` */
export function savingText(usd: number, range: Range, totalUsd: number): string {
  const share = totalUsd > 0 ? ` (${Math.round((100 * Math.abs(usd)) / totalUsd)}%)` : ''
  const likely = isNothing(usd)
    ? 'Saves nothing'
    : usd > 0
      ? `Saves ${dollars(usd)}${share}`
      : `Costs ${dollars(-usd)} more${share}`
  return hasWidth(range)
    ? `${likely}. The saving may be from ${signed(range[0])} to ${signed(range[1])}.`
    : `${likely}.`
}

export const hasWidth = ([low, high]: Range) => signed(low) !== signed(high)

/** A loss has a minus sign. */
export function signed(usd: number): string {
  if (isNothing(usd)) return dollars(0)
  return usd < 0 ? `-${dollars(-usd)}` : dollars(usd)
}

const isNothing = (usd: number) => Math.abs(usd) < 1e-9

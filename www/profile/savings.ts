/** What the plan's lines save, alone and together. A replay runs between two paints, and only once. */

import { useEffect, useReducer } from 'preact/hooks'
import type { Profile, WhatIf } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { messageOf } from '../lib/format.js'
import type { Line } from './plan-lines.js'

export type Saving = Pick<WhatIf, 'savingUsd' | 'savingRangeUsd'> & { assumptions?: readonly string[] }

/** A change that cannot be replayed has the reason. */
export type Outcome = Saving | { error: string }

export type Replay = (changes: readonly string[]) => WhatIf

const keyOf = (changes: readonly string[]) => JSON.stringify(changes.toSorted())

/** The profile has already replayed each piece of advice, and its own plan. */
const outcomesOf = cached(({ advice, plan }: Profile) => {
  const known = new Map<string, Outcome>([[keyOf([]), { savingUsd: 0, savingRangeUsd: [0, 0] }]])
  for (const { changes, savingUsd, savingRangeUsd } of [...advice, plan]) {
    if (savingUsd !== null && savingRangeUsd !== null) known.set(keyOf(changes), { savingUsd, savingRangeUsd })
  }
  return known
})

export function isSaving(outcome: Outcome | undefined): outcome is Saving {
  return outcome !== undefined && !('error' in outcome)
}

/** An outcome is undefined while it is still to be worked out. The total leaves out the lines that fail. */
export function useSavings(profile: Profile, lines: readonly Line[], replay: Replay) {
  const known = outcomesOf(profile)
  const outcomeOf = ({ changes }: Line) => known.get(keyOf(changes))
  const together = lines.flatMap((line) => (line.isTicked && isSaving(outcomeOf(line)) ? line.changes : []))
  const waiting = [...lines.map(({ changes }) => changes), together].find((changes) => !known.has(keyOf(changes)))

  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0)
  useEffect(() => {
    if (!waiting) return
    known.set(keyOf(waiting), attempt(replay, waiting))
    redraw()
  }, [known, waiting && keyOf(waiting)])
  return { outcomeOf, together, total: waiting ? undefined : known.get(keyOf(together)) }
}

export function attempt(replay: Replay, changes: readonly string[]): Outcome {
  try {
    return replay(changes)
  } catch (error) {
    return { error: messageOf(error) }
  }
}

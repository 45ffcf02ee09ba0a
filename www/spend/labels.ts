/** What the screens call the values that requests are grouped by. The values themselves are always the real ones. */

import type { SpendKey } from 'sidetrace'
import { isPeriodKey, periodName, programName, SPEND_KEYS, shortModel } from '../lib/format.js'
import { projectsIn, shownValue } from '../library/filter.js'
import { logs } from '../state/logs.js'

export function valueLabel(key: SpendKey, value: string | null): string {
  if (value === null) return SPEND_KEYS[key].none
  if (isPeriodKey(key)) return periodName(key, value)
  const { summaries, isTextHidden } = logs.get()
  if (key === 'program') return programName(value)
  if (key === 'model') return shortModel(shownValue('model', value))
  if (key === 'agent-type') return shownValue('type', value)
  if (key === 'project') {
    const shown = shownValue('project', value)
    return projectsIn(summaries).get(shown) ?? shown
  }
  if (isTextHidden && (key === 'branch' || key === 'pr')) return numbered(key, value)
  // The number comes first, since a narrow column cuts the end.
  return key === 'pr' ? value.replace(/^(.*)(#\d+)$/s, '$2 $1').trim() : value
}

const numbers = { branch: new Map<string, number>(), pr: new Map<string, number>() }

function numbered(key: keyof typeof numbers, value: string): string {
  if (!numbers[key].has(value)) numbers[key].set(value, numbers[key].size + 1)
  return `${SPEND_KEYS[key].title} ${numbers[key].get(value)}`
}

import type { LibraryView } from 'sidetrace'
import { isValueKey, limitName, limitSpan, NO_VALUE, SPEND_KEYS } from '../lib/format.js'
import { here, navigate, type Route } from '../state/route.js'
import { Icon } from '../ui/icon.js'
import { valueLabel } from './labels.js'
import { conditionsOf, withConditions } from './scope.js'

/** The conditions that a row of Spend or a window has set, each with a way to drop it. */
export function ScopeTags({ library, place }: { library: LibraryView; place: Route }) {
  const conditions = conditionsOf(place)
  if (conditions.size === 0) return null

  const textOf = (key: string, value: string) => {
    if (isValueKey(key)) {
      return value === NO_VALUE ? valueLabel(key, null) : `${SPEND_KEYS[key].title}: ${valueLabel(key, value)}`
    }
    const window = library.limits().find(({ id }) => id === value)
    return window ? `Limit: ${limitName(window)}, ${limitSpan(window)}` : 'A limit that these logs do not have'
  }
  const drop = (dropped: string) =>
    navigate(here(withConditions(new Map([...conditions].filter(([key]) => key !== dropped)))))

  return (
    <p class="scope-tags">
      <span class="muted">Only requests of</span>
      {[...conditions].map(([key, value]) => (
        <button key={key} type="button" title="Drop this filter" onClick={() => drop(key)}>
          <span class="clip">{textOf(key, value)}</span> <Icon name="close" />
        </button>
      ))}
    </p>
  )
}

import type { LibraryView, ProfilePlace } from 'sidetrace'
import { dollars, tokens } from '../lib/format.js'
import { useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { PlaceLabel } from './place.js'
import { toPlace } from './selection.js'

const FIRST_CASES = 3

/** The costliest cases of something, each a link to its row. */
export function Evidence(props: { library: LibraryView; places: readonly ProfilePlace[]; lead: string }) {
  const [shown, more] = useFirst(props.places, FIRST_CASES)
  if (shown.length === 0) return null
  return (
    <>
      <p class="faint line">
        {props.lead} {more}
      </p>
      <ol>
        {shown.map((place, index) => (
          <li key={index}>
            <Go class="finding" to={toPlace(place)}>
              <PlaceLabel library={props.library} place={place} />
              {place.tokens > 0 && <span class="number faint wide">{tokens(place.tokens)} tokens</span>}
              <span class="number case-cost">{dollars(place.usd)}</span>
            </Go>
          </li>
        ))}
      </ol>
    </>
  )
}

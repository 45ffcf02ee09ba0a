/** "What to change": each piece of advice on a line, which unfolds to its fix and its evidence. */

import type { LibraryView, Advice as Piece, Profile } from 'sidetrace'
import { toggled } from '../lib/collections.js'
import { dollars, percent, plural, tokens } from '../lib/format.js'
import { useViewState } from '../state/view.js'
import { Section, useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'
import { PlaceLabel } from './place.js'
import { profileOf, type Selection, toPlace } from './selection.js'

const FIRST_PIECES = 5
const FIRST_CASES = 3

export function Advice({ library, sessions }: { library: LibraryView; sessions: Selection }) {
  const profile = profileOf(library, sessions)
  const [shown, more] = useFirst(profile.advice, FIRST_PIECES)
  const [open, setOpen] = useViewState<ReadonlySet<string>>('advice open', new Set())
  return (
    <Section title="What to change" aside={more}>
      {shown.length === 0 && <p class="all-clear muted">{whyNone(profile, sessions)}</p>}
      <ol class="advice">
        {shown.map((piece) => {
          const key = `${piece.kind} ${piece.subject}`
          return (
            <li key={key}>
              <button type="button" aria-expanded={open.has(key)} onClick={() => setOpen(toggled(open, key))}>
                <strong class="number" title="What it cost, which is the most that its fix could have saved">
                  {dollars(piece.usd)}
                </strong>
                <span class="number faint wide">{percent((piece.usd / profile.cost.usd) * 100)}</span>
                <span class="advice-message">{piece.message}</span>
                <span class="how">
                  <span class="wide">How</span> <Icon name="chevron" />
                </span>
              </button>
              {open.has(key) && <Details library={library} piece={piece} isOfOne={sessions.length === 1} />}
            </li>
          )
        })}
      </ol>
    </Section>
  )
}

function Details({ library, piece, isOfOne }: { library: LibraryView; piece: Piece; isOfOne: boolean }) {
  const [cases, more] = useFirst(piece.evidence, FIRST_CASES)
  return (
    <div class="advice-details">
      <p>
        <strong>Fix.</strong> {piece.fix}
      </p>
      <p class="faint">
        That would have saved at most {dollars(piece.usd)}. {piece.overlap}
      </p>
      <p class="faint line">
        The costliest cases{!isOfOne && `, from ${plural(piece.sessionIds.length, 'session')}`} {more}
      </p>
      <ol>
        {cases.map((place, index) => (
          <li key={index}>
            <Go class="finding" to={toPlace(place)}>
              <PlaceLabel library={library} place={place} />
              {place.tokens > 0 && <span class="number faint wide">{tokens(place.tokens)} tokens</span>}
              <span class="number case-cost">{dollars(place.usd)}</span>
            </Go>
          </li>
        ))}
      </ol>
    </div>
  )
}

function whyNone({ cost, rows, unprofiledSessions }: Profile, sessions: Selection): string {
  if (sessions.length === 0) return 'No session is selected.'
  if (unprofiledSessions === sessions.length) return 'This report was saved without a profile, so there is no advice.'
  if (cost.usd === 0) return 'No cost is known, so there is no advice.'
  const isExplained = rows.some(({ category, usd }) => category !== 'unexplained' && usd > 0)
  return isExplained ? 'Nothing found that would save 1% of the cost.' : 'These logs do not say what the cost went on.'
}

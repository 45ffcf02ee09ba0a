/** "What to change": the advice and the user's own changes as a list to tick, with what they save together. */

import { useCallback, useLayoutEffect, useRef } from 'preact/hooks'
import type { LibraryView, Profile } from 'sidetrace'
import { relativePath } from '../lib/format.js'
import { route } from '../state/route.js'
import { Store, useStore } from '../state/store.js'
import { useViewState } from '../state/view.js'
import { Section } from '../ui/blocks.js'
import { FIRST_SHARE, generalChanges, isNamed, wordsFor } from './changes.js'
import { PlanLine } from './plan-line.js'
import { add, isEdited, type Line, linesOf, reset } from './plan-lines.js'
import { totalText } from './saving-text.js'
import { isSaving, type Outcome, type Replay, useSavings } from './savings.js'
import { type Selection, sharedProject, useProfile } from './selection.js'

const TITLE = 'What to change'
/** Unticked advice beyond these waits behind a button. */
const FIRST_LINES = 9
const OFFERED_SOURCES = 12

/** The subject of the change that was just added, whose line is to be brought into view. */
const added = new Store<string | null>(null)

export function addToPlan(profile: Profile, change: string): void {
  added.set(add(linesOf(profile, route.get()), change))
}

export function Plan({ library, sessions }: { library: LibraryView; sessions: Selection }) {
  const ready = useProfile(library, sessions)
  if (ready) return <Lines {...ready} />
  return (
    <Section title={TITLE}>
      <p class="muted">Replaying the requests…</p>
    </Section>
  )
}

function Lines({ library, sessions, profile }: { library: LibraryView; sessions: Selection; profile: Profile }) {
  const place = useStore(route)
  const lines = linesOf(profile, place)
  const canReplay = profile.rows.some(({ change, usd }) => change !== null && usd > 0)
  const replay = useCallback<Replay>(
    (changes) => {
      if (!canReplay) throw new Error('These sessions have no priced requests to replay.')
      return library.whatIf(changes, { sessionIds: sessions.map(({ id }) => id), each: false })
    },
    [library, sessions, canReplay],
  )
  const { outcomeOf, together, total } = useSavings(profile, lines, replay)
  const [showsAll, setShowsAll] = useViewState('plan shows all', false)
  // A line that the user unticks stays where it is.
  const isPlanned = ({ advice }: Line) => !advice || profile.plan.changes.includes(advice.changes[0] ?? '')
  const first = lines.filter((line, at) => at < FIRST_LINES || line.isTicked || isPlanned(line))
  const list = useRef<HTMLOListElement>(null)
  useArrival(list)

  const project = sharedProject(sessions)
  const hasTicks = lines.some(({ changes }) => changes.length > 0)
  const aside = hasTicks && <Total total={total} isEmpty={together.length === 0} totalUsd={profile.cost.usd} />
  return (
    <Section title={TITLE} aside={aside}>
      {profile.advice.length === 0 && <p class="all-clear muted">{whyNone(profile, sessions)}</p>}
      <ol class="plan" ref={list}>
        {(showsAll ? lines : first).map((line) => (
          <PlanLine key={line.key} {...{ library, profile, project, lines, line, replay }} outcome={outcomeOf(line)} />
        ))}
      </ol>
      <div class="plan-foot">
        {canReplay && <TryAnother profile={profile} project={project} />}
        {first.length < lines.length && (
          <button type="button" class="link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer' : `${lines.length - first.length} more`}
          </button>
        )}
        {isEdited(place) && (
          <button type="button" class="link" onClick={reset}>
            Back to the advice
          </button>
        )}
        {hasTicks && (
          <span class="faint plan-caveat">Savings assume the same work. They overlap, so they do not add up.</span>
        )}
      </div>
    </Section>
  )
}

/** The last total stays, dimmed, until the next is known, so that the line does not jump. */
function Total({ total, isEmpty, totalUsd }: { total: Outcome | undefined; isEmpty: boolean; totalUsd: number }) {
  const last = useRef('…')
  if (isSaving(total)) last.current = isEmpty ? 'nothing is ticked' : totalText(total.savingRangeUsd, totalUsd)
  else if (total) last.current = total.error
  return (
    <span class="plan-total" role="status" aria-busy={!total}>
      together: <strong>{last.current}</strong>
    </span>
  )
}

function TryAnother({ profile, project }: { profile: Profile; project: string | null }) {
  const subjects = new Set(profile.rows.flatMap(({ change }) => change ?? []))
  const sources = [...subjects].map((subject) => `${subject}=${FIRST_SHARE}`).filter(isNamed)
  const options = (changes: string[]) =>
    changes.map((change) => {
      const { title, kind } = wordsFor(change, (path) => relativePath(path, project))
      return (
        <option key={change} value={change}>
          {kind === 'none' ? title : `${title}…`}
        </option>
      )
    })
  return (
    <select
      class="plan-add"
      aria-label="Try another change"
      value=""
      onChange={({ currentTarget }) => {
        addToPlan(profile, currentTarget.value)
        currentTarget.value = ''
      }}
    >
      <option value="" hidden>
        + try another change
      </option>
      <optgroup label="Settings">{options(generalChanges(profile.models))}</optgroup>
      {sources.length > 0 && (
        <optgroup label="The costliest sources">{options(sources.slice(0, OFFERED_SOURCES))}</optgroup>
      )}
    </select>
  )
}

/** Gives the focus to the value of a line that was added, which also scrolls to it. */
function useArrival(list: { current: HTMLElement | null }): void {
  const subject = useStore(added)
  useLayoutEffect(() => {
    if (subject === null) return
    const all = [...(list.current?.querySelectorAll<HTMLElement>('.plan-line.ticked') ?? [])]
    const line = all.find(({ dataset }) => JSON.parse(dataset.subjects ?? '[]').includes(subject))
    const control = line?.querySelector<HTMLElement>('.plan-value > *') ?? line?.querySelector('input')
    control?.focus()
    added.set(null)
  }, [subject])
}

function whyNone({ cost, rows, unprofiledSessions }: Profile, sessions: Selection): string {
  if (sessions.length === 0) return 'No session is selected.'
  if (unprofiledSessions === sessions.length) return 'This report was saved without a profile, so there is no advice.'
  if (cost.usd === 0) return 'No cost is known, so there is no advice.'
  const isExplained = rows.some(({ category, usd }) => category !== 'unexplained' && usd > 0)
  return isExplained ? 'Nothing found that would save 1% of the cost.' : 'These logs do not say what the cost went on.'
}

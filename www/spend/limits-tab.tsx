/** The windows of usage limits, newest first. Each unfolds to what used it. */

import { useEffect, useMemo, useRef } from 'preact/hooks'
import type { LibraryView, LimitWindow, SessionSummary } from 'sidetrace'
import { toggled } from '../lib/collections.js'
import {
  classes,
  LIMITS_NOTE,
  limitName,
  limitOutcome,
  limitSpan,
  percent,
  plural,
  programName,
} from '../lib/format.js'
import type { Route } from '../state/route.js'
import { useViewState } from '../state/view.js'
import { Empty, useFirst } from '../ui/blocks.js'
import { Switch } from '../ui/controls.js'
import { Bar, Money } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { LimitCauses } from './limit-causes.js'

const FIRST_WINDOWS = 30

interface Props {
  /** It counts all requests, since a window holds them whatever the filters say. */
  library: LibraryView
  /** The same under the filters. Its windows with any of `sessions` are listed. */
  view: LibraryView
  sessions: readonly SessionSummary[]
  place: Route
}

export function LimitsTab({ library, view, sessions, place }: Props) {
  const windows = useMemo(
    () => view.limits({ sessionIds: sessions.map(({ id }) => id) }).toReversed(),
    [view, sessions],
  )
  const [isOnlyReached, setOnlyReached] = useViewState('limits reached', false)
  const [flipped, setFlipped] = useViewState<ReadonlySet<string>>('limits unfolded', new Set())
  const reached = windows.filter(({ isReached }) => isReached)
  const linked = windows.find(({ id }) => id === place.window)
  const listed = isOnlyReached && reached.length > 0 && linked?.isReached !== false ? reached : windows
  const unfoldedFirst = linked ?? reached[0]
  const [first, more] = useFirst(listed, FIRST_WINDOWS)
  const shown = linked && !first.includes(linked) ? [...first, linked] : first
  if (windows.length === 0) return <Empty title="These sessions state no usage limit" />

  return (
    <div class="limits">
      <div class="toolbar">
        {reached.length > 0 && reached.length < windows.length && (
          <Switch label="Only those reached" isOn={isOnlyReached} onChange={setOnlyReached} />
        )}
        <span class="spacer" />
        <span class="faint">
          {plural(windows.length, 'window')}, {reached.length || 'none'} reached
        </span>
      </div>
      <ol aria-label="Windows">
        {shown.map((window) => (
          <Window
            key={window.id}
            library={library}
            window={window}
            isLinked={window === linked}
            isUnfolded={flipped.has(window.id) !== (window === unfoldedFirst)}
            onToggle={() => setFlipped(toggled(flipped, window.id))}
          />
        ))}
      </ol>
      {more}
      <p class="footnote faint small">{LIMITS_NOTE}</p>
    </div>
  )
}

function Window(props: {
  library: LibraryView
  window: LimitWindow
  isLinked: boolean
  isUnfolded: boolean
  onToggle: () => void
}) {
  const { library, window, isLinked, isUnfolded, onToggle } = props
  const { owner, format, peakPercent, isReached, sessionIds, requests, cost } = window
  const item = useRef<HTMLLIElement>(null)
  useEffect(() => {
    if (isLinked) item.current?.scrollIntoView({ block: 'center' })
  }, [isLinked])
  return (
    <li ref={item}>
      <button type="button" class="limit" aria-expanded={isUnfolded} onClick={onToggle}>
        <Icon name="chevron" />
        <strong class="limit-span">{limitSpan(window)}</strong>
        <span class="limit-name muted clip">
          {[owner, programName(format), limitName(window)].filter(Boolean).join(' · ')}
        </span>
        <span class={classes('limit-fill', isReached && 'tier-emergency')}>
          {peakPercent === null ? (
            <span class="faint">no reading logged</span>
          ) : (
            <>
              <Bar share={peakPercent / 100} /> <span class="number fill-value">{percent(peakPercent)}</span>
            </>
          )}
        </span>
        <span class="limit-outcome error">{limitOutcome(window)}</span>
        <span class="limit-size faint">
          {plural(sessionIds.length, 'session')}, {plural(requests, 'request')}
        </span>
        <span class="limit-cost number">
          <Money cost={cost} />
        </span>
      </button>
      {isUnfolded && <LimitCauses library={library} window={window} />}
    </li>
  )
}

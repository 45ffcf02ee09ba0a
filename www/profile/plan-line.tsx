/** One line of the plan: its tick, its saving, its action with its value, and what unfolds below it. */

import { useMemo } from 'preact/hooks'
import type { LibraryView, Profile } from 'sidetrace'
import { toggled } from '../lib/collections.js'
import { classes, dollars, plural, relativePath } from '../lib/format.js'
import { useViewState } from '../state/view.js'
import { IconButton } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'
import { settingOf, subjectOf, withoutId, wordsFor } from './changes.js'
import { Evidence } from './evidence.js'
import { isAdjustable, isAsAdvised, type Line, remove, setValue, tick, valueOfLine } from './plan-lines.js'
import { savingText } from './saving-text.js'
import { attempt, isSaving, type Outcome, type Replay } from './savings.js'
import { ValueField } from './value-field.js'

type Part = 'how' | 'evidence'

interface Props {
  library: LibraryView
  profile: Profile
  /** What paths are shown from. */
  project: string | null
  lines: readonly Line[]
  line: Line
  outcome: Outcome | undefined
  replay: Replay
}

export function PlanLine(props: Props) {
  const { profile, project, lines, line, outcome } = props
  const { advice, changes, isTicked } = line
  const [open, setOpen] = useViewState<ReadonlySet<Part>>(`plan ${line.key}`, new Set())
  const [first] = changes
  const words = wordsFor(withoutId(first ?? '', profile), (path) => relativePath(path, project))
  const error = outcome && !isSaving(outcome) ? outcome.error : null
  const hasValue = first !== undefined && (!advice || changes.every(isAdjustable))
  // A value reads on from a change's own words. Advice names files better, and several things at once.
  const hasOwnWords = hasValue && changes.length === 1 && !first.startsWith('file:')
  const title = advice && !hasOwnWords ? advice.title : words.title
  const opener = (part: Part) => (
    <button
      type="button"
      class="link opener"
      aria-label={`${part}: ${title}`}
      aria-expanded={open.has(part)}
      onClick={() => setOpen(toggled(open, part))}
    >
      <Icon name="chevron" />
      {part}
    </button>
  )

  return (
    <li class={classes('plan-line', isTicked && 'ticked')} data-subjects={JSON.stringify(changes.map(subjectOf))}>
      {first !== undefined && (
        <input type="checkbox" aria-label={title} checked={isTicked} onChange={() => tick(lines, line, !isTicked)} />
      )}
      <Figure line={line} outcome={outcome} />
      <div class="plan-text">
        <span class="plan-action">
          {title}
          {hasValue && (
            <ValueField
              kind={words.kind}
              title={title}
              value={valueOfLine(line)}
              models={profile.models}
              onChange={(value) => setValue(lines, line, value)}
            />
          )}
        </span>
        {error ? (
          <span class="error plan-problem">{error}</span>
        ) : (
          advice && (
            <span class="faint plan-reason" title={advice.message}>
              {advice.isTradeOff ? 'Same tokens assumed; quality is yours to judge.' : advice.message}
            </span>
          )
        )}
      </div>
      <div class="plan-links">
        {!error && opener('how')}
        {advice ? (
          opener('evidence')
        ) : (
          <IconButton icon="close" label={`Remove: ${title}`} onClick={() => remove(lines, line)} />
        )}
      </div>
      {open.has('how') && !error && <How {...props} />}
      {open.has('evidence') && advice && (
        <div class="advice-details">
          <p>{advice.message}</p>
          <Evidence
            library={props.library}
            places={advice.evidence}
            lead={`The costliest cases${advice.sessionIds.length > 1 ? `, from ${plural(advice.sessionIds.length, 'session')}` : ''}`}
          />
        </div>
      )}
    </li>
  )
}

function Figure({ line: { advice, changes }, outcome }: Pick<Props, 'line' | 'outcome'>) {
  if (advice && changes.length === 0) {
    return (
      <span
        class="number plan-saving muted"
        title="What it cost. There is no change to replay, so it is not in the total."
      >
        <span class="bound">cost</span> {dollars(advice.usd)}
      </span>
    )
  }
  if (!isSaving(outcome)) return <span class="number plan-saving faint">{outcome ? '–' : '…'}</span>
  const isLoss = outcome.savingUsd < 0
  return (
    <strong
      class={classes('number plan-saving', isLoss && 'error')}
      title={`What it would have ${isLoss ? 'added' : 'saved'} alone: ${dollars(Math.abs(outcome.savingUsd))}`}
    >
      {savingText(outcome.savingRangeUsd)}
    </strong>
  )
}

function How({ line, replay }: Props) {
  const { advice, changes } = line
  const outcome = useMemo(() => changes.length > 0 && attempt(replay, changes), [replay, changes.join()])
  const [advised] = advice?.changes ?? []
  return (
    <div class="advice-details">
      {advice && <p>{advice.fix}</p>}
      {advised && !isAsAdvised(line) && <p class="faint">That is written for {settingOf(advised)}.</p>}
      {outcome && isSaving(outcome) && <p class="faint">{outcome.assumptions?.join(' ')}</p>}
      {changes.length > 0 && (
        <p class="faint">
          Replayed as <code>{changes.join(' ')}</code>
        </p>
      )}
    </div>
  )
}

import { useRef, useState } from 'preact/hooks'
import type { SessionSummary } from 'sidetrace'
import { classes, count, programName } from '../lib/format.js'
import { logs } from '../state/logs.js'
import { edit, FILTER_KEYS, here, navigate, type Route, withoutFilters } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useShortcut } from '../ui/hooks.js'
import { Icon } from '../ui/icon.js'
import { choices, type Listed, projectsIn, shownValue } from './filter.js'

const SELECTS: [Listed, string][] = [
  ['program', 'Program'],
  ['project', 'Project'],
  ['model', 'Model'],
  ['type', 'Agent type'],
  ['skill', 'Skill'],
]

export function FilterBar({ sessions, filter }: { sessions: readonly SessionSummary[]; filter: Route }) {
  const { isTextHidden } = useStore(logs)
  const [isUnfolded, setUnfolded] = useState(false)
  const text = useRef<HTMLInputElement>(null)
  useShortcut('/', () => text.current?.focus())
  const isMasked = isTextHidden && Boolean(filter.text)
  const chosen = FILTER_KEYS.filter((key) => key !== 'text' && key !== 'source' && filter[key]).length

  const select = (key: Listed, label: string) => {
    const value = filter[key]
    // A filter from an old link may match nothing that is open, and must still be seen to be on.
    const values = [...new Set([...choices(key), ...(value ? [value] : [])])]
    if (key === 'program' && values.length < 2 && !value) return null
    const textOf = (choice: string) => {
      const shown = shownValue(key, choice)
      if (key === 'program') return programName(choice)
      return key === 'project' ? (projectsIn(sessions).get(shown) ?? shown) : shown
    }
    const set = (index: number) =>
      edit({ source: key === 'skill' ? undefined : filter.source, [key]: values[index - 1] })
    return (
      <select
        key={key}
        aria-label={label}
        class={value && 'active'}
        value={value ? shownValue(key, value) : ''}
        onChange={(event) => set(event.currentTarget.selectedIndex)}
      >
        <option value="">{value ? `Any ${label.toLowerCase()}` : label}</option>
        {values.map((choice) => (
          <option key={choice} value={shownValue(key, choice)}>
            {textOf(choice)}
          </option>
        ))}
      </select>
    )
  }

  return (
    <search class={classes('filters', isUnfolded && 'unfolded')}>
      <label class="search-box">
        <Icon name="filter" />
        <input
          ref={text}
          type="search"
          aria-label="Filter sessions"
          class={filter.text && 'active'}
          placeholder={isTextHidden ? (isMasked ? 'Filtered by hidden words' : 'Text is hidden') : 'Filter sessions'}
          disabled={isTextHidden}
          value={isTextHidden ? '' : (filter.text ?? '')}
          onInput={(event) => edit({ text: event.currentTarget.value || undefined })}
        />
      </label>
      <button type="button" class="unfold" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
        Filters {chosen > 0 && <span class="tag">{count(chosen)}</span>}
      </button>
      {SELECTS.map(([key, label]) => select(key, label))}
      <DayField name="from" value={filter.from} />
      <DayField name="to" value={filter.to} />
      {filter.from && filter.to && filter.from > filter.to && (
        <span class="error" role="alert">
          The range starts after it ends.{' '}
          <button type="button" class="link" onClick={() => navigate(here({ from: filter.to, to: filter.from }))}>
            Swap the dates
          </button>
        </span>
      )}
      {filter.source && <span class="tag">only {filter.source}</span>}
      {FILTER_KEYS.some((key) => filter[key]) && (
        <button type="button" class="link" onClick={() => navigate(here(withoutFilters()))}>
          Clear filters
        </button>
      )}
    </search>
  )
}

/** Typing a year passes through 0002, 0020 and 0202. Those are not applied, and the field says so. */
function DayField({ name, value = '' }: { name: 'from' | 'to'; value: string | undefined }) {
  const [draft, setDraft] = useState<{ text: string; over: string }>()
  const halfTyped = draft?.over === value ? draft.text : undefined
  const change = (text: string) => {
    const isHalfTyped = text !== '' && text < '1970'
    setDraft(isHalfTyped ? { text, over: value } : undefined)
    if (!isHalfTyped) edit({ [name]: text || undefined })
  }
  return (
    <>
      <label class="day-field muted">
        {name}
        <input
          type="date"
          max="9999-12-31"
          class={value && 'active'}
          aria-invalid={halfTyped !== undefined}
          value={halfTyped ?? value}
          onChange={(event) => change(event.currentTarget.value)}
        />
      </label>
      {halfTyped && (
        <span class="year-hint warning" role="status">
          The “{name}” date is not applied until its year has four digits, such as {new Date().getFullYear()}.
        </span>
      )}
    </>
  )
}

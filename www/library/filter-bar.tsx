import { useRef } from 'preact/hooks'
import type { Session } from 'sidetrace'
import { FILTER_KEYS, here, navigate, type Route, withoutFilters } from '../state/route.js'
import { useShortcut } from '../ui/hooks.js'
import { Icon } from '../ui/icon.js'
import { choicesIn } from './filter.js'

const SELECTS = [
  ['project', 'Project'],
  ['model', 'Model'],
  ['type', 'Agent type'],
  ['skill', 'Skill'],
] as const

export function FilterBar({ sessions, filter }: { sessions: readonly Session[]; filter: Route }) {
  const choices = choicesIn(sessions)
  const text = useRef<HTMLInputElement>(null)
  useShortcut('/', () => text.current?.focus())
  const set = (key: keyof Route, value: string) => {
    const source = key === 'skill' ? undefined : filter.source
    navigate(here({ source, [key]: value || undefined }), { replace: key === 'text' })
  }
  return (
    <search class="filters">
      <label class="search-box">
        <Icon name="search" />
        <input
          ref={text}
          type="search"
          aria-label="Filter sessions"
          placeholder="Filter sessions"
          value={filter.text ?? ''}
          onInput={(event) => set('text', event.currentTarget.value)}
        />
      </label>
      {SELECTS.map(([key, label]) => (
        <select
          key={key}
          aria-label={label}
          class={filter[key] && 'active'}
          value={filter[key] ?? ''}
          onChange={(event) => set(key, event.currentTarget.value)}
        >
          <option value="">{filter[key] ? `Any ${label.toLowerCase()}` : label}</option>
          {choices[key].map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      ))}
      {(['from', 'to'] as const).map((key) => (
        <label key={key} class="day-field muted">
          {key}
          <input
            type="date"
            class={filter[key] && 'active'}
            value={filter[key] ?? ''}
            onChange={(event) => set(key, event.currentTarget.value)}
          />
        </label>
      ))}
      {filter.source && <span class="tag">only {filter.source}</span>}
      {FILTER_KEYS.some((key) => filter[key]) && (
        <button type="button" class="link" onClick={() => navigate(here(withoutFilters()))}>
          Clear filters
        </button>
      )}
    </search>
  )
}

/** The control in a line of the plan that sets its value. */

import { useLayoutEffect, useState } from 'preact/hooks'
import { messageOf, readPercent, readWindow, shortModel } from '../lib/format.js'
import type { ValueKind } from './changes.js'

interface Props {
  kind: ValueKind
  /** The line's title, to name the control by. */
  title: string
  value: string
  models: readonly string[]
  onChange: (value: string) => void
}

const LIFETIMES = new Map([
  ['5m', 'five minutes'],
  ['1h', 'an hour'],
])

export function ValueField({ kind, models, ...field }: Props) {
  if (kind === 'share') return <Typed {...field} lead="to" read={readShare} />
  if (kind === 'size') return <Typed {...field} lead="at" read={readSize} />
  if (kind === 'model') return <Picked {...field} lead="on" options={models} nameOf={shortModel} />
  if (kind === 'none') return null
  return <Picked {...field} lead="for" options={[...LIFETIMES.keys()]} nameOf={(id) => LIFETIMES.get(id) ?? id} />
}

type Field = Omit<Props, 'kind' | 'models'> & { lead: string }

function readShare(typed: string): string {
  const share = readPercent(typed)
  if (share > 100) throw new Error('is over 100%. Write what is left of it, such as 25%')
  return `${share}%`
}

function readSize(typed: string): string {
  return `${readWindow(typed) / 1000}k`
}

/** Passes on each value that can be read, so the figures move with every key. */
function Typed({ lead, title, value, read, onChange }: Field & { read: (typed: string) => string }) {
  const [draft, setDraft] = useState<{ text: string; value?: string; problem?: string } | null>(null)
  // Back, or a reset, takes the place of what was typed.
  useLayoutEffect(() => setDraft((now) => (now?.value === value ? now : null)), [value])
  const type = (text: string) => {
    try {
      const next = read(text)
      setDraft({ text, value: next })
      onChange(next)
    } catch (error) {
      setDraft({ text, problem: text.trim() && `“${text}” ${messageOf(error)}.` })
    }
  }
  return (
    <>
      {' '}
      <span class="plan-value">
        {lead}
        <input
          type="text"
          aria-label={`${title} ${lead}`}
          aria-invalid={Boolean(draft?.problem)}
          value={draft?.text ?? value}
          onInput={({ currentTarget }) => type(currentTarget.value)}
          onFocus={({ currentTarget }) => currentTarget.select()}
          onBlur={() => setDraft(null)}
        />
      </span>
      {draft?.problem && (
        <span class="error plan-problem" role="alert">
          {draft.problem}
        </span>
      )}
    </>
  )
}

function Picked(props: Field & { options: readonly string[]; nameOf: (option: string) => string }) {
  const { lead, title, value, options, nameOf, onChange } = props
  return (
    <>
      {' '}
      <span class="plan-value">
        {lead}
        <select
          aria-label={`${title} ${lead}`}
          value={value}
          onChange={({ currentTarget }) => onChange(currentTarget.value)}
        >
          {(options.includes(value) ? options : [value, ...options]).map((option) => (
            <option key={option} value={option}>
              {nameOf(option)}
            </option>
          ))}
        </select>
      </span>
    </>
  )
}

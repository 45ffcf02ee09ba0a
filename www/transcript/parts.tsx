/** The pieces of a row's body. */

import { diffLines } from 'diff'
import type { ComponentChildren, TargetedMouseEvent } from 'preact'
import { useMemo } from 'preact/hooks'
import type { Part } from 'sidetrace'
import { count, withoutColours } from '../lib/format.js'
import { useViewState } from '../state/view.js'
import { Markdown } from './markdown.js'

const FIRST_CHARS = 3000
/** A line counts as at least this long, so that a list of short ones is cut too. */
const LINE_CHARS = 75
/** Both ends of a text that is cut in the middle fit a panel of the usual height. */
const END_CHARS = 375
/** Past this many changed lines, the two texts are shown whole rather than compared. */
const MOST_EDITS = 2000

/**
 * Each part is cut after `limit` characters. `keepsEnd` cuts plain text in the middle, for an error comes last.
 * Which parts are shown whole is kept in the history entry, under `name`.
 */
export function Parts(props: { name: string; parts: readonly Part[]; limit?: number; keepsEnd?: boolean }) {
  const { name, parts, limit = FIRST_CHARS, keepsEnd = false } = props
  return <>{parts.map((part, at) => partOf(part, `${name} ${at} whole`, limit, keepsEnd))}</>
}

function partOf(part: Part, name: string, limit: number, keepsEnd: boolean): ComponentChildren {
  switch (part.type) {
    case 'markdown':
      return <Cut name={name} text={part.text} limit={limit} show={(text) => <Markdown text={text} />} />
    case 'plain':
      return (
        <div class="argument">
          {part.label && <span class="faint">{part.label}</span>}
          <Cut
            name={name}
            text={part.label ? indented(part.text) : part.text}
            limit={limit}
            keepsEnd={keepsEnd}
            show={(text) => <pre>{text}</pre>}
          />
        </div>
      )
    case 'edit':
      return <Diff name={name} before={part.before} after={part.after} limit={limit} />
    case 'image':
      if (!/^image\/(png|jpeg|gif|webp)$/.test(part.mediaType)) return <p class="faint">An image of an unknown type</p>
      return <img src={`data:${part.mediaType};base64,${part.base64}`} alt="Embedded in the log" />
  }
}

export function RawRecords({ name, lines }: { name: string; lines: readonly string[] }) {
  const parts = useMemo(
    () => lines.map((line): Part => ({ type: 'plain', label: null, text: indented(line) })),
    [lines],
  )
  return <Parts name={name} parts={parts} />
}

/** Spreads JSON that is on one line over several, and leaves any other text alone. */
function indented(text: string): string {
  try {
    return /^[[{].*$/.test(text) ? JSON.stringify(JSON.parse(text), null, 2) : text
  } catch {
    return text
  }
}

function Cut(props: {
  name: string
  text: string
  limit: number
  keepsEnd?: boolean
  show: (text: string) => ComponentChildren
}) {
  const { show } = props
  const text = useMemo(() => withoutColours(props.text), [props.text])
  const [isShown, setShown] = useViewState(props.name, false)
  const keepsEnd = props.keepsEnd && props.limit < Infinity
  const limit = keepsEnd ? END_CHARS : props.limit
  const lines = limit / LINE_CHARS
  const start = text.slice(0, limit).split('\n').slice(0, lines).join('\n')
  const end = keepsEnd ? text.trimEnd().slice(-limit).split('\n').slice(-lines).join('\n') : ''
  // Hiding only a few more characters would save less room than the button takes.
  const isCut = !isShown && text.length > start.length + end.length + 200
  return (
    <div class="cut">
      {show(isCut ? `${start}…` : text)}
      {isCut && <ShowAll amount={`${count(text.length)} characters`} onClick={() => setShown(true)} />}
      {isCut && end && show(`…${end}`)}
    </div>
  )
}

function Diff({ name, before, after, limit }: { name: string; before: string; after: string; limit: number }) {
  const [isShown, setShown] = useViewState(name, false)
  const lines = useMemo(() => {
    const changes = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: MOST_EDITS }) ?? [
      { value: before, added: false, removed: true },
      { value: after, added: true, removed: false },
    ]
    return changes.flatMap(({ value, added, removed }) => {
      const Tag = added ? ('ins' as const) : removed ? ('del' as const) : ('span' as const)
      return value
        .replace(/\n$/, '')
        .split('\n')
        .map((text) => ({ Tag, text }))
    })
  }, [before, after])
  const shown = isShown ? lines : lines.slice(0, limit / LINE_CHARS)
  return (
    <div class="cut">
      <pre class="diff">
        {shown.map(({ Tag, text }, index) => (
          <Tag key={index}>{text}</Tag>
        ))}
      </pre>
      {shown.length < lines.length && (
        <ShowAll amount={`${count(lines.length)} lines`} onClick={() => setShown(true)} />
      )}
    </div>
  )
}

function ShowAll({ amount, onClick }: { amount: string; onClick: () => void }) {
  const show = ({ currentTarget }: TargetedMouseEvent<HTMLElement>) => {
    // The button goes, and the focus must not go with it.
    const text = currentTarget.parentElement
    text?.setAttribute('tabindex', '-1')
    text?.focus({ preventScroll: true })
    onClick()
  }
  return (
    <button type="button" class="link" onClick={show}>
      Show all {amount}
    </button>
  )
}

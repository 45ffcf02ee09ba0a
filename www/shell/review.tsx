/** Every piece of text that an export with text would hold, for the user to read before it is saved. */

import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Library, SessionSummary } from 'sidetrace'
import { count, messageOf, plural } from '../lib/format.js'
import { Callout, Scrollable, useFirst } from '../ui/blocks.js'

/** The listing gives way to the page this often. */
const SLICE_MS = 20
const FIRST = 200
/** Fields that hold only hashes, which say nothing to a reader. */
const HASHES = ['rowId', 'peakRowId', 'row', 'skippedRows', 'input_hash']

export interface Review {
  sessions: readonly SessionSummary[]
  /** Each text, with the name of a field that holds it. It grows until `isDone`. */
  texts: Map<string, string>
  listed: number
  isDone: boolean
  error?: string
}

/** Lists the text of `sessions`, a few at a time. Null until there is something of this very list to show. */
export function useReview(library: Library, sessions: readonly SessionSummary[] | null): Review | null {
  const [review, setReview] = useState<Review | null>(null)
  useEffect(() => {
    if (!sessions) return
    const texts = new Map<string, string>()
    const addDifference = (whole: unknown, bare: unknown) => {
      const harmless = stringsOf(bare)
      for (const [text, field] of stringsOf(whole)) if (!harmless.has(text) && !texts.has(text)) texts.set(text, field)
    }
    const exported = (id: string, includeText: boolean): unknown =>
      JSON.parse(library.export('json', { sessionIds: [id], includeText }))
    let listed = 0
    const listSome = () => {
      try {
        for (const end = performance.now() + SLICE_MS; listed < sessions.length && performance.now() < end; listed++) {
          const { id } = sessions[listed] as SessionSummary
          addDifference(exported(id, true), exported(id, false))
        }
        const isDone = listed === sessions.length
        if (isDone) {
          // Notes that belong to no session name files too.
          const sessionIds = sessions.map(({ id }) => id)
          addDifference(library.totals({ sessionIds }), library.withoutText.totals({ sessionIds }))
        } else timer = setTimeout(listSome)
        setReview({ sessions, texts, listed, isDone })
      } catch (error) {
        setReview({ sessions, texts, listed, isDone: false, error: messageOf(error) })
      }
    }
    let timer = setTimeout(listSome)
    return () => clearTimeout(timer)
  }, [library, sessions])
  return review?.sessions === sessions ? review : null
}

export function TextReview({ review }: { review: Review }) {
  const { texts, listed, sessions, isDone, error } = review
  const [sought, setSought] = useState('')
  const found = useMemo(() => {
    const words = sought.toLowerCase()
    const matches: [string, string][] = []
    for (const entry of texts) {
      // Until the list is whole, only its start is drawn.
      if (!isDone && matches.length === FIRST) break
      if (!words || entry[0].toLowerCase().includes(words)) matches.push(entry)
    }
    return matches
  }, [review, sought])
  const [shown, more] = useFirst(found, FIRST)
  if (error) return <Callout severity="error">The text cannot be listed, so it cannot be included: {error}</Callout>
  return (
    <>
      <Callout severity="warning">
        Text from logs can hold passwords, keys and private code, and nothing is masked.{' '}
        {isDone
          ? `Read the ${plural(texts.size, 'piece')} of text below before you send the file.`
          : `Listing it: ${count(listed)} of ${plural(sessions.length, 'session')}.`}
      </Callout>
      <input
        type="search"
        class="preview-find"
        aria-label="Find in this text"
        placeholder="Find in this text"
        disabled={!isDone}
        value={sought}
        onInput={(event) => setSought(event.currentTarget.value)}
      />
      <Scrollable class="preview" label="Text that will be included">
        <dl class="pairs">
          {shown.map(([text, field]) => (
            <div key={text}>
              <dt>{field}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
        {sought && found.length === 0 && <p class="muted">None of it holds “{sought}”.</p>}
        {more}
      </Scrollable>
    </>
  )
}

/** Each distinct string in a value, with the name of a field that holds it. */
function stringsOf(root: unknown): Map<string, string> {
  const strings = new Map<string, string>()
  const visit = (value: unknown, field: string) => {
    if (HASHES.includes(field)) return
    if (typeof value === 'string') strings.set(value, strings.get(value) ?? field)
    else if (value && typeof value === 'object') {
      for (const [key, inner] of Object.entries(value)) {
        visit(inner, Array.isArray(value) || key === 'text' ? field : key)
      }
    }
  }
  visit(root, '')
  return strings
}

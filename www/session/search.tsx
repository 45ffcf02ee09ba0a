import type { TargetedSubmitEvent } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { Library, SearchHit, Session } from 'sidetrace'
import { plural } from '../lib/format.js'
import { here, navigate, toRow } from '../state/route.js'
import { Callout, Empty } from '../ui/blocks.js'
import { useShortcut } from '../ui/hooks.js'
import { Icon } from '../ui/icon.js'
import { type Column, SortedTable } from '../ui/table.js'
import { agentColumn } from './common-columns.js'
import { useSearch } from './use-search.js'

export function SearchBox({ find = '' }: { find: string | undefined }) {
  const input = useRef<HTMLInputElement>(null)
  const [text, setText] = useState(find)
  useEffect(() => setText(find), [find])
  useShortcut('/', () => input.current?.select())
  const search = (next: string) =>
    navigate(here({ find: next || undefined, tab: next ? 'found' : undefined, row: undefined, run: undefined }))
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault()
    search(text.trim())
  }
  return (
    <form class="search-box" onSubmit={submit}>
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search transcripts"
        placeholder="Search transcripts"
        value={text}
        onInput={({ currentTarget: { value } }) => {
          setText(value)
          if (find && !value) search('')
        }}
      />
    </form>
  )
}

export function SearchResults({ library, session, text }: { library: Library; session: Session; text: string }) {
  const { hits, state, error, stop } = useSearch(library, session, text)
  const columns: Column<SearchHit>[] = [
    agentColumn(session, (hit) => hit.agentId),
    {
      title: 'In',
      width: 96,
      from: 560,
      rank: (hit) => hit.kind,
      cell: (hit) => <span class="faint">{hit.kind}</span>,
    },
    {
      title: 'Match',
      width: 200,
      grow: 1,
      cell: ({ before, text, after }, width) => {
        // The match itself must stay in view in a narrow column.
        const room = Math.floor(width / 20)
        return (
          <span class="muted clip">
            {before.length > room ? `…${before.slice(-room)}` : before}
            <mark>{text}</mark>
            {after}
          </span>
        )
      },
    },
  ]
  const ending = {
    running: ' so far',
    stopped: ' before the search was stopped',
    full: ', and no more were sought',
    done: '',
  }
  return (
    <>
      <div class="toolbar">
        <span class="muted" role="status">
          {plural(hits.length, 'row')} found{ending[state]}
        </span>
        {state === 'running' && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
      </div>
      {error && <Callout severity="error">{error}</Callout>}
      {hits.length > 0 && (
        <SortedTable
          label="Found"
          columns={columns}
          items={hits}
          keyOf={({ agentId, rowId }) => `${agentId} ${rowId}`}
          onOpen={(hit) => navigate(toRow(hit.agentId, hit.rowId))}
        />
      )}
      {hits.length === 0 && state === 'done' && (
        <Empty title={`Nothing holds “${text}”`}>The search ignores case, and takes the words as one phrase.</Empty>
      )}
    </>
  )
}

import type { TargetedSubmitEvent } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { Library, SearchHit, Session } from 'sidetrace'
import { plural } from '../lib/format.js'
import { here, navigate, route, toHit } from '../state/route.js'
import { useStore } from '../state/store.js'
import { Callout, Empty } from '../ui/blocks.js'
import { useShortcut } from '../ui/hooks.js'
import { Icon } from '../ui/icon.js'
import { Match, placeOfHit } from '../ui/match.js'
import { type Column, SortedTable } from '../ui/table.js'
import { agentColumn, timeColumn } from './common-columns.js'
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
  const place = useStore(route)
  const columns: Column<SearchHit>[] = [
    { ...timeColumn<SearchHit>((hit) => hit.timestamp), from: 0, width: 80 },
    ...(session.agents.length > 1 ? [{ ...agentColumn<SearchHit>(session, (hit) => hit.agentId), from: 560 }] : []),
    {
      title: 'In',
      width: 70,
      grow: 0.08,
      rank: placeOfHit,
      cell: (hit) => <span class="faint clip">{placeOfHit(hit)}</span>,
    },
    { title: 'Match', width: 200, grow: 1, cell: (hit, width) => <Match hit={hit} width={width} /> },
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
          selectedKey={place.hit && `${place.agent} ${place.row}`}
          onOpen={(hit) => navigate(toHit(hit, text))}
        />
      )}
      {hits.length === 0 && state === 'done' && (
        <Empty title={`Nothing holds “${text}”`}>The search ignores case, and takes the words as one phrase.</Empty>
      )}
    </>
  )
}

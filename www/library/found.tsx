/** Search of everything: its box, and its hits by session. */

import type { TargetedSubmitEvent } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Library, SearchHit, SessionSummary } from 'sidetrace'
import { sum } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { count, dateAndClock, plural } from '../lib/format.js'
import { logs, whyNoTranscripts } from '../state/logs.js'
import { here, navigate, toHit, toSession } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useViewState } from '../state/view.js'
import { Callout, Empty } from '../ui/blocks.js'
import { Icon } from '../ui/icon.js'
import { Match, placeOfHit } from '../ui/match.js'
import { type Column, Table } from '../ui/table.js'
import { forgetSearch, searchOf } from './search-all.js'
import { Title } from './sessions-table.js'

/** A session's own line has no `hit`. */
interface Line {
  key: string
  session: SessionSummary
  total: number
  hit?: SearchHit
}

export function SearchAllBox({ search = '' }: { search: string | undefined }) {
  const [text, setText] = useState(search)
  useEffect(() => setText(search), [search])
  const seek = (next: string) => {
    const { library } = logs.get()
    if (library && !next) forgetSearch(library)
    navigate(here({ search: next || undefined, list: next ? 'found' : undefined }))
  }
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault()
    seek(text.trim())
  }
  return (
    <form class="search-box" onSubmit={submit}>
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search everything"
        placeholder="Search everything"
        value={text}
        onInput={({ currentTarget: { value } }) => {
          setText(value)
          if (search && !value) seek('')
        }}
      />
    </form>
  )
}

export function Found(props: { library: Library; sessions: readonly SessionSummary[]; text: string; filter: string }) {
  const { library, sessions, text } = props
  const search = searchOf(library, text, props.filter)
  const results = useStore(search.results)
  const { bySession, state, error } = results
  useEffect(() => search.cover(sessions), [search, sessions])
  const lines = useMemo(
    () =>
      sessions.flatMap((session): Line[] => {
        const { hits = [], total = 0 } = bySession.get(session.id) ?? {}
        const below = hits.map((hit) => ({ key: `${session.id} ${hit.agentId} ${hit.rowId}`, session, total, hit }))
        return total > 0 ? [{ key: session.id, session, total }, ...below] : []
      }),
    [results, sessions],
  )
  const [openedKey, setOpenedKey] = useViewState<string | undefined>(`opened hit of ${text}`, undefined)
  const columns = useMemo(() => columnsFor(library), [library])

  const unsearched = sessions.filter(({ hasTranscripts }) => !hasTranscripts)
  if (unsearched[0] && unsearched.length === sessions.length) {
    return <Empty title="There are no transcripts to search">{whyNoTranscripts(unsearched[0])}</Empty>
  }
  const heads = lines.filter(({ hit }) => !hit)
  const rows = sum(heads, ({ total }) => total)
  const ending = { running: ' so far', stopped: ' before the search was stopped', done: '' }[state]
  const open = ({ key, session, hit }: Line) => {
    setOpenedKey(key)
    navigate(hit ? toHit(hit, text) : { ...toSession(session.id), tab: 'found', find: text })
  }
  return (
    <>
      <div class="toolbar">
        <span class="muted" role="status">
          {plural(rows, 'row')} in {plural(heads.length, 'session')} found{ending}
        </span>
        {state !== 'done' && (
          <button type="button" onClick={() => (state === 'running' ? search.stop() : search.resume())}>
            {state === 'running' ? 'Stop' : 'Search again'}
          </button>
        )}
        <span class="spacer" />
        {unsearched.length > 0 && (
          <span class="faint">Not searched: {plural(unsearched.length, 'session')} without transcripts</span>
        )}
      </div>
      {error && <Callout severity="error">{error}</Callout>}
      {lines.length > 0 && (
        <Table
          label="Found"
          columns={columns}
          items={lines}
          keyOf={({ key }) => key}
          selectedKey={openedKey}
          sort={null}
          onSort={() => {}}
          classOf={({ hit }) => !hit && 'group'}
          onOpen={open}
        />
      )}
      {lines.length === 0 && state === 'done' && (
        <Empty title={`No transcript of ${plural(sessions.length - unsearched.length, 'session')} holds “${text}”`}>
          The search ignores case, and takes the words as one phrase.
        </Empty>
      )}
    </>
  )
}

function columnsFor(library: Library): Column<Line>[] {
  // Only the sessions whose hits are in view are fetched whole.
  const agentOf = ({ sessionId, agentId }: SearchHit) => {
    const session = library.session(sessionId)
    return session && familyOf(session).labelOf(agentId)
  }
  return [
    {
      title: 'Match',
      width: 220,
      grow: 1,
      cell: ({ session, total, hit }, width) => {
        if (hit) return <Match class="hit" hit={hit} width={width} />
        return (
          <>
            <Title session={session} />
            <span class="tag">{count(total)}</span>
          </>
        )
      },
    },
    { title: 'Agent', width: 150, from: 760, cell: ({ hit }) => hit && <span class="clip">{agentOf(hit)}</span> },
    {
      title: 'In',
      width: 90,
      grow: 0.06,
      cell: ({ hit }) => hit && <span class="faint clip">{placeOfHit(hit)}</span>,
    },
    {
      title: 'When',
      width: 160,
      from: 600,
      isNumber: true,
      cell: ({ session, hit }) => <span class="muted">{dateAndClock(hit ? hit.timestamp : session.startedAt)}</span>,
    },
  ]
}

/** What the requests cost, grouped by one key or two. */

import { useMemo } from 'preact/hooks'
import type { LibraryView, Overview, SessionSummary, SpendKey, SpendRow } from 'sidetrace'
import {
  count,
  isPeriodKey,
  isSpendKey,
  knownUsd,
  requestCount,
  SPEND_KEYS,
  shareOf,
  tokens,
  totalTokens,
} from '../lib/format.js'
import { periodsOf } from '../library/periods.js'
import { logs } from '../state/logs.js'
import { edit, navigate, type Route } from '../state/route.js'
import { Empty } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { valueLabel } from './labels.js'
import { toRequests } from './scope.js'
import { SpendChart } from './spend-chart.js'

const KEYS = Object.keys(SPEND_KEYS).filter(isSpendKey)

interface Props {
  /** With its text, since a row leads to a filter, and filters hold real names. */
  source: LibraryView
  sessions: readonly SessionSummary[]
  overview: Overview
  place: Route
}

export function SpendTab({ source, sessions, overview, place }: Props) {
  const asked = [...new Set(place.by?.split(','))].filter(isSpendKey).slice(0, 2)
  const [first = 'day', second] = asked.length > 0 ? asked : usualKeys(sessions, overview)
  const keys = second ? [first, second] : [first]
  const spend = useMemo(
    () => source.spend({ by: keys, sessionIds: sessions.map(({ id }) => id) }),
    [source, sessions, first, second],
  )
  // The latest days matter most. The sort is stable, so each day's rows stay in order of cost.
  const rows = useMemo(
    () =>
      isPeriodKey(first) ? spend.rows.toSorted((a, b) => (b[first] ?? '').localeCompare(a[first] ?? '')) : spend.rows,
    [spend],
  )
  const toRow = (row: SpendRow, list?: string) => ({ ...toRequests(keys.map((key) => [key, row[key] ?? null])), list })
  const choose = (...chosen: (string | undefined)[]) => edit({ by: [...new Set(chosen)].filter(Boolean).join(',') })

  const figure = numberColumn<SpendRow>
  const columns: Column<SpendRow>[] = [
    ...keys.map(keyColumn),
    figure('Sessions', 560, (row) => row.sessions, count),
    { ...figure('Requests', 680, (row) => row.requests, count), cell: (row) => requestCount(row.usage) },
    figure('Tokens', 780, (row) => totalTokens(row.usage), tokens),
    figure(
      'Share',
      470,
      (row) => knownUsd(row.cost),
      (usd) => shareOf(usd, spend.cost.usd),
    ),
    { title: 'Cost', width: 84, isNumber: true, rank: (row) => knownUsd(row.cost), cell: (row) => <Money {...row} /> },
    {
      title: 'Profile',
      width: 64,
      isNumber: true,
      cell: (row) => (
        <Go to={toRow(row, 'profile')} tabIndex={-1}>
          Profile
        </Go>
      ),
    },
  ]

  return (
    <div class="spend">
      <div class="toolbar">
        <KeySelect label="By" value={first} keys={KEYS} onChange={(key) => choose(key, second)} />
        <KeySelect
          label="and"
          value={second}
          keys={KEYS.filter((key) => key !== first)}
          none="Nothing else"
          onChange={(key) => choose(first, key)}
        />
        <span class="spacer" />
        <span class="faint wide">Each request counts for its own day, model and branch</span>
      </div>
      {rows.length === 0 ? (
        <Empty title="These sessions made no request" />
      ) : (
        <>
          <SpendChart spend={spend} first={first} second={second} />
          <SortedTable
            label="Spend"
            columns={columns}
            items={rows}
            keyOf={(row) => JSON.stringify(keys.map((key) => row[key]))}
            onOpen={(row) => navigate(toRow(row))}
            onKey={(key, row) => {
              if (key === 'p') navigate(toRow(row, 'profile'))
              return key === 'p'
            }}
          />
        </>
      )}
    </div>
  )
}

function usualKeys(sessions: readonly SessionSummary[], { days }: Overview): SpendKey[] {
  if (new Set(sessions.map(({ owner }) => owner)).size > 1) return ['owner', 'model']
  const { unit } = periodsOf(days)
  return [unit === 'year' ? 'month' : unit, 'model']
}

function keyColumn(key: SpendKey): Column<SpendRow> {
  const cell = (row: SpendRow) => {
    const value = row[key] ?? null
    const label = valueLabel(key, value)
    return (
      <span class={value === null ? 'faint clip' : 'name'} title={logs.get().isTextHidden ? label : (value ?? label)}>
        {key === 'week' ? label.replace('Week of ', '') : label}
      </span>
    )
  }
  const rank = (row: SpendRow) => row[key] && (isPeriodKey(key) ? row[key] : valueLabel(key, row[key]))
  return { title: key === 'week' ? 'Week of' : SPEND_KEYS[key].title, width: 104, grow: 1, rank, cell }
}

export function KeySelect<Key extends SpendKey>(props: {
  label: string
  value: Key | undefined
  keys: readonly Key[]
  /** The name of choosing none, if that can be chosen. */
  none?: string
  onChange: (key: Key | undefined) => void
}) {
  const { label, value = '', keys, none, onChange } = props
  return (
    <label class="inline-field">
      {label}
      <select value={value} onChange={(event) => onChange(keys.find((key) => key === event.currentTarget.value))}>
        {none && <option value="">{none}</option>}
        {keys.map((key) => (
          <option key={key} value={key}>
            {SPEND_KEYS[key].title}
          </option>
        ))}
      </select>
    </label>
  )
}

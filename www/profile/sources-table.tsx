/** A profile's rows as a table. A row unfolds to its calls, and each of those opens in its transcript. */

import { useMemo } from 'preact/hooks'
import type { LibraryView, ProfilePlace, ProfileRow } from 'sidetrace'
import { largest, type Sort, sorted, toggled } from '../lib/collections.js'
import { categoryName, count, dollars, percent } from '../lib/format.js'
import { navigate } from '../state/route.js'
import { useViewState } from '../state/view.js'
import { Bar, Unknown } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { type Branch, type Column, numberColumn, sorterFor, Table, Twisty } from '../ui/table.js'
import { Tokens, toneOf } from './figures.js'
import { PlaceLabel } from './place.js'
import { toPlace } from './selection.js'
import { nameOf, Source } from './source.js'
import { amountOf, keyOf, type Unit } from './tree.js'

/** A place, which knows whether its own size is an estimate if it is a call. */
export type Place = ProfilePlace & { isEstimate?: boolean }

/** A row of the profile, or one of its places. */
interface Line extends Branch {
  key: string
  row: ProfileRow
  place?: Place
}

/** A narrower table shows only the chosen unit, which leaves room for the names. */
const BOTH_UNITS_PX = 460

interface Props {
  library: LibraryView
  rows: readonly ProfileRow[]
  unit: Unit
  /** What shares are taken of. */
  total: number
  placesOf: (row: ProfileRow) => readonly Place[]
  projectOf: (row: ProfileRow) => string | null
  /** Adds a cut of what a row's `change` names to the plan. */
  onTry: (subject: string) => void
  /** The key of a row that is unfolded until the user folds it. */
  openKey: string | undefined
}

export function SourcesTable({ library, rows, unit, total, placesOf, projectOf, onTry, openKey }: Props) {
  const [sort, setSort] = useViewState<Sort | null>('Sources sort', null)
  const [flipped, setFlipped] = useViewState<ReadonlySet<string>>(`Sources flipped ${openKey}`, new Set())
  const toggle = ({ key }: Line) => setFlipped((now) => toggled(now, key))
  const most = useMemo(() => largest(rows, (row) => amountOf(row, unit)), [rows, unit])
  const amount = ({ row, place }: Line) => amountOf(place ?? row, unit)

  const columns: Column<Line>[] = [
    {
      title: 'Source',
      width: 170,
      grow: 3,
      rank: ({ row }) => `${nameOf(row)} ${row.target ?? ''}`,
      cell: (line, width) => (
        <>
          <Twisty branch={line} width={width} onToggle={() => toggle(line)} />
          {line.place ? (
            <PlaceLabel library={library} place={line.place} />
          ) : (
            <Source row={line.row} project={projectOf(line.row)} />
          )}
        </>
      ),
    },
    {
      title: 'Category',
      width: 124,
      from: 760,
      rank: ({ row }) => categoryName(row.category),
      cell: ({ row, place }) => !place && <span class="muted">{categoryName(row.category)}</span>,
    },
    {
      title: 'Loads',
      hint: 'How often it entered a context. For a skill, its uses.',
      width: 72,
      from: 520,
      isNumber: true,
      rank: ({ row }) => row.loads,
      cell: ({ row, place }) => !place && (row.loads > 0 ? count(row.loads) : <Unknown />),
    },
    {
      title: 'Tokens',
      hint: 'What its loads added to contexts. A ~ marks an estimate.',
      width: 72,
      from: unit === 'tokens' ? 0 : BOTH_UNITS_PX,
      isNumber: true,
      rank: (line) => (line.place ?? line.row).tokens,
      cell: ({ row, place }) => {
        const { tokens } = place ?? row
        return tokens > 0 ? <Tokens value={tokens} isEstimate={place?.isEstimate ?? row.isEstimate} /> : <Unknown />
      },
    },
    {
      ...numberColumn<Line>(
        'Cost',
        unit === 'dollars' ? 0 : BOTH_UNITS_PX,
        ({ row, place }) => (place ?? row).usd || null,
        dollars,
      ),
      hint: 'Its first write, and every later request that carried it',
      width: 84,
    },
    {
      title: 'Share',
      width: 110,
      grow: 0.5,
      from: 620,
      isNumber: true,
      rank: amount,
      cell: (line) =>
        !line.place && (
          <span class={`fill share ${toneOf(line.row.category)}`}>
            <Bar share={amount(line) / (most || 1)} />
            <span class="fill-value muted">{percent((amount(line) / (total || 1)) * 100)}</span>
          </span>
        ),
    },
    {
      title: 'Try',
      hint: 'What would less of it save? The key + does the same.',
      width: 56,
      isNumber: true,
      cell: ({ row, place }) => !place && row.change && <TryButton row={row} subject={row.change} onTry={onTry} />,
    },
  ]

  const lines = useMemo(() => {
    const inOrder = (all: Line[]) => sorterFor(columns, sort)(sorted(all, amount, true))
    const tops = rows.map((row): Line => {
      const key = keyOf(row)
      return { key, row, depth: 0, isOpen: row.places.length > 0 ? flipped.has(key) !== (key === openKey) : undefined }
    })
    return inOrder(tops).flatMap((top) => {
      const places = top.isOpen ? placesOf(top.row) : []
      return [top, ...inOrder(places.map((place, at) => ({ key: `${top.key} ${at}`, row: top.row, place, depth: 1 })))]
    })
  }, [rows, unit, sort, flipped, openKey])

  return (
    <Table
      label="Sources"
      columns={columns}
      items={lines}
      keyOf={({ key }) => key}
      sort={sort}
      onSort={setSort}
      tree={{ branchOf: (line) => line, onToggle: toggle }}
      onKey={(key, { row }) => {
        if (key === '+' && row.change) onTry(row.change)
        return key === '+'
      }}
      onOpen={(line) => (line.place ? navigate(toPlace(line.place)) : toggle(line))}
    />
  )
}

function TryButton({ row, subject, onTry }: { row: ProfileRow; subject: string } & Pick<Props, 'onTry'>) {
  const label = `Try less of ${[nameOf(row), row.target].filter(Boolean).join(' ')}`
  const click = (event: Event) => {
    event.stopPropagation()
    onTry(subject)
  }
  return (
    <button type="button" class="quiet square try" tabIndex={-1} aria-label={label} title={label} onClick={click}>
      <Icon name="plus" />
    </button>
  )
}

/** The table behind every long list: it draws only the rows in view, and drops columns when it gets narrow. */

// biome-ignore-all lint/a11y/useSemanticElements: the rows of a real table cannot be placed freely.
// biome-ignore-all lint/a11y/useFocusableInteractive: the focus stays on the grid, with aria-activedescendant.
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys for its rows.
// biome-ignore-all lint/a11y/noStaticElementInteractions: the linter cannot see a computed role.
// biome-ignore-all lint/a11y/useAriaPropsSupportedByRole: the same.

import type { ComponentChildren, TargetedKeyboardEvent } from 'preact'
import { useEffect, useId, useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import { clamp, type Sort, type SortValue, sorted, sum } from '../lib/collections.js'
import { classes } from '../lib/format.js'
import { visit } from '../state/route.js'
import { readView, useViewState, writeView } from '../state/view.js'
import { Unknown } from './figures.js'
import { useVirtualList, useWidth } from './hooks.js'
import { Icon } from './icon.js'

export interface Column<T> {
  title: string
  hint?: string
  /** Its least width in pixels. */
  width: number
  /** Its share of the spare width. */
  grow?: number
  /** The width of the table from which it is shown. */
  from?: number
  /** Aligned right, and sorted largest first. */
  isNumber?: boolean
  /** It draws up to its edges. */
  isBare?: boolean
  head?: (width: number) => ComponentChildren
  cell: (item: T, width: number) => ComponentChildren
  rank?: (item: T) => SortValue
}

/** Where a row stands in a tree. `isOpen` is undefined for a leaf. */
export interface Branch {
  depth: number
  isOpen?: boolean | undefined
}

interface Props<T> {
  /** Also names what is kept of it in the history: its sort order and the keyboard's row. */
  label: string
  columns: readonly Column<T>[]
  items: readonly T[]
  keyOf?: (item: T) => string
  selectedKey?: string | undefined
  sort: Sort | null
  onSort: (sort: Sort | null) => void
  onOpen?: (item: T) => void
  /** The keyboard moved to this row. */
  onMove?: (item: T) => void
  /** For other keys. Returns true if it used the key. */
  onKey?: (key: string, item: T) => boolean
  tree?: { branchOf: (item: T) => Branch; onToggle: (item: T) => void }
  classOf?: (item: T) => string | false
  rowPx?: number | undefined
}

const ROW_PX = 30

export function Table<T>(props: Props<T>) {
  const { label, items, keyOf, selectedKey, sort, onSort, onOpen, tree, rowPx = ROW_PX } = props
  const id = useId()
  const body = useRef<HTMLDivElement>(null)
  const width = useWidth(body)
  const columns = useMemo(() => fit(props.columns, width), [props.columns, width])
  const list = useVirtualList(body, {
    count: items.length,
    estimateSize: () => rowPx,
    overscan: 6,
    scrollPaddingStart: rowPx,
    scrollPaddingEnd: rowPx,
  })
  useLayoutEffect(() => list.measure(), [rowPx])
  const keyAt = (item: T, index: number) => keyOf?.(item) ?? String(index)
  const [cursorKey, setCursorKey] = useViewState(`${label} row`, selectedKey)
  const indexOf = (key: string | undefined) => items.findIndex((item, index) => keyAt(item, index) === key)
  const cursor = useMemo(() => Math.max(indexOf(cursorKey), 0), [items, cursorKey])
  const selected = useMemo(() => (selectedKey ? indexOf(selectedKey) : -1), [items, selectedKey])

  // Only a new selection scrolls, once the table has been measured. Rows that move under a live session must not
  // pull the view along, and a return finds the view as it was left.
  const canShowSelection = selected >= 0 && width > 0
  useEffect(() => {
    if (!canShowSelection || (visit.get().isReturn && readView(`${label} row`) !== undefined)) return
    setCursorKey(selectedKey)
    list.scrollToIndex(selected)
  }, [selectedKey, canShowSelection])

  // Coming back to a table that was left by keyboard, the keys go on from the same row.
  useLayoutEffect(() => {
    const isFocusLost = document.activeElement === document.body
    if (isFocusLost && readView('focus') === label) body.current?.parentElement?.focus({ preventScroll: true })
  }, [])

  const moveTo = (index: number) => {
    const at = clamp(index, 0, items.length - 1)
    const item = items[at] as T
    setCursorKey(keyAt(item, at))
    list.scrollToIndex(at)
    props.onMove?.(item)
  }

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>) => {
    const item = items[cursor]
    if (item === undefined || event.target !== event.currentTarget) return
    if (event.ctrlKey || event.metaKey || event.altKey) return
    const page = Math.floor((list.scrollRect?.height ?? 0) / rowPx) - 2
    const steps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page }
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key]
    const branch = tree?.branchOf(item)
    const isRight = event.key === 'ArrowRight'
    if (step !== undefined) moveTo(cursor + step)
    else if (event.key === 'Enter') onOpen?.(item)
    else if (tree && branch && (isRight || event.key === 'ArrowLeft')) {
      if (branch.isOpen === !isRight) tree.onToggle(item)
      else if (isRight) moveTo(branch.isOpen ? cursor + 1 : cursor)
      else if (branch.depth > 0) {
        moveTo(items.findLastIndex((other, index) => index < cursor && tree.branchOf(other).depth < branch.depth))
      }
    } else if (!props.onKey?.(event.key, item)) return
    event.preventDefault()
  }

  // Tab scrolls to the middle of a long table, wherever the keyboard's row is.
  const showCursorAfterTab = ({ key, target, currentTarget }: TargetedKeyboardEvent<HTMLElement>) => {
    if (key === 'Tab' && target === currentTarget && items.length > 0) list.scrollToIndex(cursor)
  }

  const rows = list.getVirtualItems()
  return (
    <div
      class={classes('table', onOpen && 'table-opens')}
      role={tree ? 'treegrid' : 'grid'}
      aria-label={label}
      aria-rowcount={items.length + 1}
      aria-activedescendant={rows.some(({ index }) => index === cursor) ? `${id}-${cursor}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onKeyUp={showCursorAfterTab}
      onFocus={() => writeView('focus', label)}
      style={{ '--columns': columns.map(({ width }) => `${width}px`).join(' '), '--row': `${rowPx}px` }}
    >
      <div class="table-head" role="row" aria-rowindex={1}>
        {columns.map((column) => (
          <Heading key={column.title} column={column} sort={sort} onSort={onSort} />
        ))}
      </div>
      <div class="table-body" role="rowgroup" ref={body} style={{ height: `${items.length * rowPx}px` }}>
        {rows.map(({ index }) => {
          const item = items[index] as T
          const branch = tree?.branchOf(item)
          return (
            <div
              key={keyAt(item, index)}
              id={`${id}-${index}`}
              data-index={index}
              class={classes('table-row', index === cursor && 'cursor', props.classOf?.(item))}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={index === selected}
              aria-level={branch && branch.depth + 1}
              aria-expanded={branch?.isOpen}
              style={{ top: `${index * rowPx}px` }}
              onClick={() => {
                setCursorKey(keyAt(item, index))
                onOpen?.(item)
              }}
            >
              <Cells item={item} columns={columns} version={props} />
            </div>
          )
        })}
      </div>
    </div>
  )
}

/** A flat table that keeps its own sort order. */
export function SortedTable<T>(props: Omit<Props<T>, 'sort' | 'onSort'>) {
  const [sort, setSort] = useViewState<Sort | null>(`${props.label} sort`, null)
  const items = useMemo(() => sorterFor(props.columns, sort)(props.items), [props.items, sort])
  return <Table {...props} items={items} sort={sort} onSort={setSort} />
}

export function sorterFor<T>(columns: readonly Column<T>[], sort: Sort | null) {
  const rank = columns.find(({ title }) => title === sort?.column)?.rank
  return <Item extends T>(items: readonly Item[]): readonly Item[] =>
    rank ? sorted(items, rank, sort?.isDescending) : items
}

/** The indent of a tree's row, with the arrow that opens it. The keyboard uses the arrow keys instead. */
export function Twisty({ branch, width, onToggle }: { branch: Branch; width: number; onToggle: () => void }) {
  const toggle = (event: Event) => {
    event.stopPropagation()
    onToggle()
  }
  // However deep the tree, the name keeps most of its column.
  const marginLeft = `${Math.min(branch.depth * (width < 220 ? 8 : 14), width * 0.4)}px`
  if (branch.isOpen === undefined) return <span class="twisty" style={{ marginLeft }} />
  return (
    <span class={classes('twisty', branch.isOpen && 'open')} style={{ marginLeft }} aria-hidden="true" onClick={toggle}>
      <Icon name="chevron" />
    </span>
  )
}

/** A scroll leaves the table's props, its `version`, as they were, so only the rows that it brings in are drawn. */
function Cells<T>({ item, columns, version }: { item: T; columns: readonly Column<T>[]; version: unknown }) {
  return useMemo(
    () =>
      columns.map((column) => (
        <div key={column.title} role="gridcell" class={cellClass(column)}>
          {column.cell(item, column.width)}
        </div>
      )),
    [item, columns, version],
  )
}

function Heading<T>({ column, sort, onSort }: Pick<Props<T>, 'sort' | 'onSort'> & { column: Column<T> }) {
  const { title, isNumber = false } = column
  const own = sort?.column === title ? sort : null
  // The natural direction, the other one, then no sorting.
  const turned = own?.isDescending === isNumber ? { column: title, isDescending: !isNumber } : null
  const next = own ? turned : { column: title, isDescending: isNumber }
  return (
    <div
      role="columnheader"
      class={cellClass(column)}
      title={column.hint}
      aria-sort={own ? (own.isDescending ? 'descending' : 'ascending') : undefined}
    >
      {column.head?.(column.width) ??
        (column.rank ? (
          <button type="button" onClick={() => onSort(next)}>
            {title}
            {own && <Icon name="arrow" />}
          </button>
        ) : (
          title
        ))}
    </div>
  )
}

function cellClass<T>({ isNumber, isBare }: Column<T>): string {
  return classes('cell', isNumber && 'number', isBare && 'bare')
}

/** The columns that fit, each with its final width. */
function fit<T>(all: readonly Column<T>[], width: number): Column<T>[] {
  const shown = all.filter(({ from = 0 }) => width >= from)
  const spare = width - sum(shown, (column) => column.width)
  const shares = sum(shown, ({ grow = 0 }) => grow) || 1
  return shown.map((column) => ({
    ...column,
    width: Math.max(Math.floor(column.width + (spare * (column.grow ?? 0)) / shares), 40),
  }))
}

/** A sortable column of figures, as wide as its title needs, shown from a table width of `from`. */
export function numberColumn<T>(
  title: string,
  from: number,
  rank: (item: T) => number | null,
  show: (value: number) => ComponentChildren,
): Column<T> {
  const cell = (item: T) => {
    const value = rank(item)
    return value === null ? <Unknown /> : show(value)
  }
  return { title, from, rank, cell, isNumber: true, width: Math.max(title.length * 6 + 36, 68) }
}

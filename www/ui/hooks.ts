import {
  defaultRangeExtractor,
  elementScroll,
  observeElementOffset,
  observeElementRect,
  type Range,
  Virtualizer,
  type VirtualizerOptions,
} from '@tanstack/virtual-core'
import type { RefObject } from 'preact'
import { useCallback, useEffect, useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks'

type ElementRef = RefObject<HTMLElement | null>
type ListOptions = Pick<VirtualizerOptions<HTMLElement, HTMLElement>, 'count' | 'estimateSize'> &
  Partial<VirtualizerOptions<HTMLElement, HTMLElement>>

/**
 * Tells which rows of `list` are in view in the nearest `.scroller`, which may hold other things above it. The row
 * with the focus, known by its `data-index`, stays drawn with its neighbours, so that Tab always has somewhere to go.
 */
export function useVirtualList(list: ElementRef, options: ListOptions): Virtualizer<HTMLElement, HTMLElement> {
  const [focused, setFocused] = useState<number | null>(null)
  const rangeExtractor = useCallback(
    (range: Range) => {
      const near = focused === null ? [] : [focused - 1, focused, focused + 1]
      const all = new Set([...defaultRangeExtractor(range), ...near.filter((at) => at >= 0 && at < range.count)])
      return [...all].sort((a, b) => a - b)
    },
    [focused],
  )
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0)
  const [scrollMargin, setScrollMargin] = useState(0)
  const getScrollElement = () => list.current?.closest<HTMLElement>('.scroller') ?? null
  const all = {
    getScrollElement,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    // A list that appears in a scroller must not send it back to the top.
    initialOffset: () => getScrollElement()?.scrollTop ?? 0,
    onChange: () => redraw(),
    scrollMargin,
    rangeExtractor,
    ...options,
  }
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(all))
  virtualizer.setOptions(all)

  useLayoutEffect(() => virtualizer._didMount(), [])
  useLayoutEffect(() => {
    const scroller = getScrollElement()
    const element = list.current
    if (!scroller || !element) return
    virtualizer.scrollOffset = scroller.scrollTop
    const measure = () => {
      const offset = element.getBoundingClientRect().top - scroller.getBoundingClientRect().top
      setScrollMargin(Math.round(offset + scroller.scrollTop))
    }
    measure()
    const observer = new ResizeObserver(measure)
    for (const child of scroller.children) observer.observe(child)
    element.addEventListener('focusin', ({ target }) => {
      const row = (target as Element).closest<HTMLElement>('[data-index]')
      if (row) setFocused(Number(row.dataset.index))
    })
    return () => observer.disconnect()
  }, [])
  useLayoutEffect(() => virtualizer._willUpdate())
  return virtualizer
}

/** 0 until the element has been laid out. */
export function useWidth(element: ElementRef): number {
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const target = element.current
    if (!target) return
    setWidth(target.clientWidth)
    const observer = new ResizeObserver(() => setWidth(target.clientWidth))
    observer.observe(target)
    return () => observer.disconnect()
  }, [])
  return width
}

/** Calls `act` when `key` is pressed outside a field and a dialog. */
export function useShortcut(key: string, act: () => void): void {
  const latest = useRef(act)
  latest.current = act
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const isBusy = event.target instanceof Element && event.target.closest('input, select, dialog')
      if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey || isBusy) return
      event.preventDefault()
      latest.current()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  }, [key])
}

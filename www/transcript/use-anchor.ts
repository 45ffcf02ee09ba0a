/**
 * Where a transcript is scrolled to. Rows change height as their bodies arrive, and a live transcript grows, so the
 * view is held at an anchor until the user moves it, and is remembered by row rather than in pixels.
 */

import type { Virtualizer } from '@tanstack/virtual-core'
import { useEffect, useRef } from 'preact/hooks'
import type { Transcript } from 'sidetrace'
import { readView, writeView } from '../state/view.js'
import { matchesIn } from './matches.js'

/** A row by its index, with how far it is scrolled past. Without that, what matters most in it is brought into view. */
type Anchor = { index: number; pastPx?: number } | 'end'
type Kept = { rowId: string; pastPx: number } | 'end'

/** Two folded rows stay in view above the one that a link leads to. */
const LEAD_PX = 52

interface Options {
  /** Its name in the history entry. */
  name: string
  list: Virtualizer<HTMLElement, HTMLElement>
  transcript: Transcript
  /** The indexes of the rows that pass the filter. */
  shown: readonly number[]
  find: string | undefined
}

export function useAnchor({ name, list, transcript, shown, find }: Options) {
  const anchor = useRef<Anchor | null>(null)
  const lastTop = useRef(0)

  const hold = (next: Anchor | null) => {
    anchor.current = next
    if (next === 'end') return list.scrollToIndex(shown.length - 1, { align: 'end' })
    const at = next ? shown.findIndex((index) => index >= next.index) : -1
    const item = list.measurementsCache[at]
    if (!next || !item) return
    const row = list.scrollElement?.querySelector(`[data-index="${at}"]`)
    const pastPx = next.pastPx ?? pastPxFor(row, find, list.scrollRect?.height ?? 0)
    // A long row is short until its body has been read, and that is read only while the row is in view.
    list.scrollToOffset(item.start + Math.min(pastPx, item.size - 1))
  }
  useEffect(() => hold(anchor.current), [shown, list.getTotalSize(), list.scrollRect?.height])

  return {
    hold,
    lead(index: number): void {
      writeView(name, undefined)
      hold({ index })
    },
    /** Goes back to where this history entry was left. False if it has not been scrolled. */
    restore(): boolean {
      const kept = readView<Kept>(name)
      if (kept) hold(kept === 'end' ? kept : { index: transcript.indexOf(kept.rowId), pastPx: kept.pastPx })
      return kept !== undefined
    },
    letGo(): void {
      anchor.current = null
      list.cancelScroll()
    },
    onScroll({ scrollTop, scrollHeight, clientHeight, isConnected }: Element): void {
      // A last event can come once the transcript has been left, and its place would be kept for the next one.
      if (!isConnected) return
      if (scrollTop > lastTop.current && scrollHeight - scrollTop - clientHeight < 2) anchor.current ??= 'end'
      lastTop.current = scrollTop
      const top = list.getVirtualItemForOffset(scrollTop)
      const row = transcript.rows[shown[top?.index ?? -1] ?? -1]
      if (anchor.current === 'end') writeView(name, 'end')
      else if (top && row && !isReturning(anchor.current, top.size))
        writeView(name, { rowId: row.id, pastPx: scrollTop - top.start })
    },
  }
}

/** The place that was left lies further down its row than the row reaches yet, and must not be forgotten meanwhile. */
function isReturning(anchor: Exclude<Anchor, 'end'> | null, rowPx: number): boolean {
  return anchor?.pastPx !== undefined && anchor.pastPx >= rowPx
}

/** How far to scroll past a row's top so that the word that was sought, or else its error, is in view. */
function pastPxFor(row: Element | null | undefined, find: string | undefined, viewPx: number): number {
  const body = row?.querySelector('.row-body')
  if (!row || !body) return -LEAD_PX
  const [match] = find ? matchesIn(body, find) : []
  const box = (match ?? body.querySelector('.result-failed'))?.getBoundingClientRect()
  if (!box) return -LEAD_PX
  const top = row.getBoundingClientRect().top
  if (box.bottom - top + LEAD_PX < viewPx - 8) return -LEAD_PX
  // In the middle, or with its end in view if it is too tall for that: an error's last lines say most.
  return box.bottom - top - Math.min((viewPx + box.height) / 2, viewPx - 8)
}

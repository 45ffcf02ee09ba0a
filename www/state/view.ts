/**
 * How a screen is arranged: its sort orders, switches, scroll positions and the keyboard's row. Each history entry has
 * its own, which begins as a copy of the one before. A name belongs to the open session, or else to the library.
 * Values are stored by structured clone, so sets and maps will do.
 */

import type { RefObject } from 'preact'
import { useCallback, useLayoutEffect, useMemo, useState } from 'preact/hooks'
import { currentView, route, saveViewSoon, visit } from './route.js'
import { Store, useStore } from './store.js'

const changes = new Store(0)
route.subscribe(() => changes.set(changes.get() + 1))

export function readView<T>(name: string): T | undefined {
  return currentView().get(scoped(name)) as T | undefined
}

/** Redraws nothing, so it is cheap enough for every scroll event. */
export function writeView(name: string, value: unknown): void {
  currentView().set(scoped(name), value)
  saveViewSoon()
}

/** Like `useState`, for a value that Back and a reload bring back. */
export function useViewState<T>(name: string, initial: T): [T, (next: T | ((now: T) => T)) => void] {
  const fallback = useMemo(() => initial, [name])
  const read = () => (currentView().has(scoped(name)) ? (readView(name) as T) : fallback)
  const [, setDrawn] = useState(read)
  useLayoutEffect(() => {
    setDrawn(read)
    return changes.subscribe(() => setDrawn(read))
  }, [name])
  const set = useCallback(
    (next: T | ((now: T) => T)) => {
      writeView(name, next instanceof Function ? next(read()) : next)
      changes.set(changes.get() + 1)
    },
    [name],
  )
  return [read(), set]
}

/** Keeps the scroll position of `area`, and returns to it when the area appears and on Back and Forward. */
export function useKeptScroll(area: RefObject<HTMLElement | null>, name: string): void {
  const { count, isReturn } = useStore(visit)
  const lastReturn = useMemo(() => ({ count }), [])
  if (isReturn) lastReturn.count = count

  useLayoutEffect(() => {
    const element = area.current
    if (!element) return
    const top = readView<number>(name) ?? 0
    const left = readView<number>(`${name}, sideways`) ?? 0
    // What fills the area may still be on its way, so it is tried again as that grows, until the user takes over.
    let isRestoring = true
    const restore = () => {
      element.scrollTo(left, top)
      if (Math.hypot(element.scrollLeft - left, element.scrollTop - top) < 1) settle()
    }
    const growth = new ResizeObserver(restore)
    const settle = () => {
      isRestoring = false
      growth.disconnect()
    }
    for (const child of element.children) growth.observe(child)
    restore()

    const listening = new AbortController()
    const options = { signal: listening.signal, passive: true }
    for (const type of ['wheel', 'pointerdown', 'keydown']) element.addEventListener(type, settle, options)
    const keep = () => {
      if (isRestoring) return
      writeView(name, element.scrollTop)
      writeView(`${name}, sideways`, element.scrollLeft)
    }
    element.addEventListener('scroll', keep, options)
    return () => {
      settle()
      listening.abort()
    }
  }, [name, lastReturn.count])
}

function scoped(name: string): string {
  return `${route.get().session ? 'session' : 'library'} ${name}`
}

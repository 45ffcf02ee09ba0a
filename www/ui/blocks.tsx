/** Small pieces of layout. */

import type { ComponentChildren, Ref } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Severity } from 'sidetrace'
import { count } from '../lib/format.js'
import { useKeptScroll, useViewState } from '../state/view.js'
import { Icon } from './icon.js'

interface Parent {
  children?: ComponentChildren
}

export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  )
}

export function Callout({ severity, children }: Parent & { severity: Severity }) {
  return (
    <div class={`callout callout-${severity}`} role={severity === 'error' ? 'alert' : 'note'}>
      <Icon name={severity} tone={severity} />
      <div>{children}</div>
    </div>
  )
}

export function Section({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }) {
  return (
    <section class="section" aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        {aside && <div class="section-aside">{aside}</div>}
      </div>
      {children}
    </section>
  )
}

/** One figure of a `<dl class="stats">`. */
export function Stat({ label, hint, children }: Parent & { label: string; hint?: string }) {
  return (
    <div title={hint}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  )
}

interface ScrollableProps extends Parent {
  label: string
  class: string
  onScroll?: (area: Element) => void
  /** The user, rather than the page, is about to scroll or change it. */
  onInput?: () => void
  areaRef?: Ref<HTMLElement>
}

/** An area that scrolls, by keyboard too. */
export function Scrollable({ label, onScroll, onInput, areaRef, ...rest }: ScrollableProps) {
  const inputs = { onWheel: onInput, onPointerDown: onInput, onKeyDown: onInput }
  return (
    <section
      {...rest}
      {...inputs}
      ref={areaRef}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari scrolls by keyboard only what can take the focus.
      tabIndex={0}
      onScroll={(event) => onScroll?.(event.currentTarget)}
    />
  )
}

/**
 * A table that may be wider than the page. A head sticks only to the nearest area that scrolls, so this is no such
 * area while the table fits.
 */
export function Sideways({ label, children }: Parent & { label: string }) {
  const area = useRef<HTMLElement>(null)
  const [fits, setFits] = useState(false)
  useKeptScroll(area, `scroll of ${label}`)
  useLayoutEffect(() => {
    const [outer, table] = [area.current, area.current?.firstElementChild]
    if (!outer || !table) return
    const observer = new ResizeObserver(() => setFits(table.clientWidth <= outer.offsetWidth))
    observer.observe(outer)
    observer.observe(table)
    return () => observer.disconnect()
  }, [])
  return (
    <Scrollable class={fits ? '' : 'sideways'} label={label} areaRef={area}>
      {children}
    </Scrollable>
  )
}

const MORE = 100

/** The start of a list that can be very long, and a button for more of it. */
export function useFirst<T>(items: readonly T[], first: number): [readonly T[], ComponentChildren] {
  return startOf(items, first, useState(first))
}

/** The same for a list of links: Back and a reload find it as long as it was left. */
export function useKeptFirst<T>(name: string, items: readonly T[], first: number): [readonly T[], ComponentChildren] {
  return startOf(items, first, useViewState(`${name} shown`, first))
}

function startOf<T>(
  items: readonly T[],
  first: number,
  [limit, setLimit]: [number, (limit: number) => void],
): [readonly T[], ComponentChildren] {
  const left = items.length - limit
  const button = (left > 0 || limit > first) && (
    <button type="button" class="link more" onClick={() => setLimit(left > 0 ? limit + MORE : first)}>
      {left > 0 ? `${count(left)} more` : 'Show fewer'}
    </button>
  )
  return [items.slice(0, limit), button]
}

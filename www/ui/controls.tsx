import type { ComponentChildren, TargetedKeyboardEvent, TargetedMouseEvent } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { classes, count } from '../lib/format.js'
import { hrefOf, navigate, type Route } from '../state/route.js'
import { Icon, type IconName } from './icon.js'

/** A link to a place in the viewer. */
export function Go(props: {
  to: Route
  class?: string
  title?: string
  tabIndex?: number
  children: ComponentChildren
}) {
  const { to, ...rest } = props
  const go = (event: TargetedMouseEvent<HTMLElement>) => {
    // The logs live in this tab's memory, so another tab could not show the place.
    event.preventDefault()
    event.stopPropagation()
    // A link in a dialog leads to what is behind it.
    event.currentTarget.closest('dialog')?.close()
    navigate(to)
  }
  return <a {...rest} href={hrefOf(to)} onClick={go} />
}

export function IconButton(props: { icon: IconName; label: string; disabled?: boolean; onClick: () => void }) {
  const { icon, label, ...rest } = props
  return (
    <button type="button" class="quiet square" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  )
}

/** A button for something that cannot be undone. It asks first, in place. */
export function Confirmed(props: { label: string; question: string; answer: string; onConfirm: () => void }) {
  const [isAsking, setAsking] = useState(false)
  return (
    <span class={classes('buttons', isAsking && 'confirming')}>
      {isAsking && <span role="alert">{props.question}</span>}
      {isAsking && (
        <button type="button" class="danger" onClick={props.onConfirm}>
          {props.answer}
        </button>
      )}
      <button type="button" onClick={() => setAsking(!isAsking)}>
        {isAsking ? 'Cancel' : props.label}
      </button>
    </span>
  )
}

export function Switch(props: { label: string; hint?: string; isOn: boolean; onChange: (isOn: boolean) => void }) {
  const { label, hint, isOn, onChange } = props
  return (
    <button type="button" class="quiet" role="switch" aria-checked={isOn} title={hint} onClick={() => onChange(!isOn)}>
      <span class="switch" />
      {label}
    </button>
  )
}

/** One of a few options, all in view. */
export function Choice<T extends string>(props: {
  label: string
  options: readonly T[]
  value: T
  onChange: (value: T) => void
}) {
  return (
    <fieldset class="choice" aria-label={props.label}>
      {props.options.map((option) => (
        <button key={option} type="button" aria-pressed={option === props.value} onClick={() => props.onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  )
}

export interface Tab {
  id: string
  title: string
  count?: number
}

export function Tabs(props: { label: string; tabs: Tab[]; current: string; onSelect: (id: string) => void }) {
  const { label, tabs, current, onSelect } = props
  const at = tabs.findIndex(({ id }) => id === current)
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>) => {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[event.key]
    if (!step || event.altKey || event.metaKey) return
    const next = (Math.max(at, 0) + step) % tabs.length
    const button = event.currentTarget.querySelectorAll('button')[next]
    button?.focus()
    button?.click()
  }
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map((tab, index) => (
        <button
          key={tab.id}
          type="button"
          role="tab"
          aria-selected={index === at}
          tabIndex={index === Math.max(at, 0) ? 0 : -1}
          onClick={() => onSelect(tab.id)}
        >
          {tab.title} {tab.count ? <span class="faint">{count(tab.count)}</span> : null}
        </button>
      ))}
    </div>
  )
}

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const element = dialog.current
    if (!element) return
    element.showModal()
    // A step such as keeping replaces the button that had the focus.
    const changes = new MutationObserver(() => {
      if (document.activeElement === document.body) element.querySelector('button')?.focus({ preventScroll: true })
    })
    changes.observe(element, { childList: true, subtree: true })
    return () => changes.disconnect()
  }, [])
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <div class="dialog-head">
        <h2>{props.title}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </div>
      <div class="dialog-body">{props.children}</div>
    </dialog>
  )
}

/** The small marks of a profile: a category's colour, a size that says if it is an estimate, and a split of a whole. */

import type { ComponentChildren } from 'preact'
import type { ToolCall } from 'sidetrace'
import { sum } from '../lib/collections.js'
import { count, dollars, tokens } from '../lib/format.js'

const ESTIMATED = 'The logs measure only the total of what entered the context with it.'

/** The class that sets `--category` to a category's colour. */
export function toneOf(category: string): string {
  return `tone tone-${category.replace(/\W/g, '')}`
}

export function Swatch({ category }: { category: string }) {
  return <span class={`swatch ${toneOf(category)}`} />
}

export function Tokens({ value, isEstimate }: { value: number; isEstimate: boolean }) {
  return (
    <span title={isEstimate ? `An estimated ${count(value)} tokens. ${ESTIMATED}` : `${count(value)} tokens`}>
      {isEstimate && <span class="bound">~</span>}
      {tokens(value)}
    </span>
  )
}

/** What a call's result added to the context, in words. */
export function resultNote({ resultTokens, isEstimate, carryUsd }: ToolCall): string | null {
  if (resultTokens === null) return null
  const size = `${isEstimate ? 'an estimated ' : ''}${tokens(resultTokens)} tokens`
  return carryUsd ? `${size}, ${dollars(carryUsd)} to write and carry` : size
}

export interface Share {
  name: string
  amount: number
  /** A category, or a step of the neutral scale. By default its place in the list. */
  tone?: string
  hint?: string | undefined
}

/** One bar in parts, with their names and amounts below it. Parts of nothing are left out. */
export function Split({ shares, show }: { shares: readonly Share[]; show: (amount: number) => ComponentChildren }) {
  const shown = shares.filter(({ amount }) => amount > 0).map((share, at) => ({ tone: String(at), ...share }))
  const total = sum(shown, ({ amount }) => amount)
  return (
    <>
      <div class="split-bar">
        {shown.map(({ name, amount, tone }) => (
          <span key={name} class={toneOf(tone)} style={{ flexGrow: (amount / total) * 100 }} />
        ))}
      </div>
      <Key shares={shown} show={show} />
    </>
  )
}

export function Key(props: { lead?: string; shares: readonly Share[]; show: (amount: number) => ComponentChildren }) {
  return (
    <ul class="key">
      {props.lead && <li class="faint">{props.lead}</li>}
      {props.shares.map(({ name, amount, tone = '', hint }) => (
        <li key={name} title={hint}>
          <Swatch category={tone} />
          <span class="muted clip">{name}</span> <span class="number">{props.show(amount)}</span>
        </li>
      ))}
    </ul>
  )
}

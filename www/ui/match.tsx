import type { SearchHit } from 'sidetrace'
import { classes } from '../lib/format.js'

/** A hit's words with what is around them, in a column of this `width`. */
export function Match({ hit, width, class: more }: { hit: SearchHit; width: number; class?: string }) {
  const { before, text, after } = hit
  // The match itself must stay in view in a narrow column.
  const room = Math.floor(width / 20)
  return (
    <span class={classes('muted clip', more)}>
      {before.length > room ? `…${before.slice(-room)}` : before}
      <mark>{text}</mark>
      {after}
    </span>
  )
}

/** The tool or the kind of row that a hit is in. */
export function placeOfHit({ tool, kind }: SearchHit): string {
  return tool ?? kind
}

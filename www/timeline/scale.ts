/** Time to pixels, with long idle gaps folded. */

import { clamp, sum } from '../lib/collections.js'
import type { Span } from './moments.js'

/** A span of time and where it lies on the axis, which runs from 0 to 1. */
export interface Stretch extends Span {
  from: number
  to: number
  isIdle: boolean
}

const LEAST_IDLE_MS = 5 * 60_000
/** A gap is folded only if it would take more than this share of the busy time. */
const IDLE_SHARE = 0.1
const FOLD_SHARE = 0.03
const ALL_FOLDS_SHARE = 0.25
const LEAST_VIEW_MS = 200

export class Scale {
  readonly stretches: Stretch[] = []

  constructor(instants: readonly number[], shouldFold: boolean) {
    const times = Float64Array.from(instants).sort()
    const first = times[0] ?? 0
    const last = Math.max(times.at(-1) ?? 0, first + LEAST_VIEW_MS)
    const gaps: Span[] = []
    let previous = first
    for (const time of times) {
      if (shouldFold && time - previous > LEAST_IDLE_MS) gaps.push({ start: previous, end: time })
      previous = time
    }
    const lengthOf = ({ start, end }: Span) => end - start
    const idle = gaps.filter(isLongerThan((last - first - sum(gaps, lengthOf)) * IDLE_SHARE))
    const busyMs = last - first - sum(idle, lengthOf)
    const foldSize = busyMs > 0 ? Math.min(FOLD_SHARE, ALL_FOLDS_SHARE / idle.length) : 1 / idle.length
    const busySize = 1 - foldSize * idle.length

    const add = (end: number, isIdle: boolean) => {
      const { end: start, to: from } = this.stretches.at(-1) ?? { end: first, to: 0 }
      if (end === start) return
      this.stretches.push({
        start,
        end,
        from,
        to: from + (isIdle ? foldSize : (busySize * (end - start)) / busyMs),
        isIdle,
      })
    }
    for (const gap of idle) {
      add(gap.start, false)
      add(gap.end, true)
    }
    add(last, false)
  }

  placeOf(time: number): number {
    const { start, end, from, to } = this.#first((stretch) => stretch.end >= time)
    return from + ((to - from) * (time - start)) / (end - start)
  }

  timeAt(place: number): number {
    const { start, end, from, to } = this.#first((stretch) => stretch.to >= place)
    return start + ((end - start) * (place - from)) / (to - from)
  }

  /** A binary search. Past the end it gives the last stretch. */
  #first(isReached: (stretch: Stretch) => boolean): Stretch {
    let [low, high] = [0, this.stretches.length - 1]
    while (low < high) {
      const middle = (low + high) >> 1
      if (isReached(this.stretches[middle] as Stretch)) high = middle
      else low = middle + 1
    }
    return this.stretches[low] as Stretch
  }
}

function isLongerThan(ms: number) {
  return ({ start, end }: Span) => end - start > ms
}

/** Room for a marker at either end of a lane. */
const INSET_PX = 10

/**
 * The part of a scale that is in view; a null `span` is all of it. It is given in time rather than in places, so that
 * it stays put while a live session grows.
 */
export class View {
  readonly scale: Scale
  readonly #from: number
  readonly #size: number

  constructor(scale: Scale, span: Span | null) {
    this.scale = scale
    this.#from = span ? scale.placeOf(span.start) : 0
    this.#size = (span ? scale.placeOf(span.end) : 1) - this.#from
  }

  x(time: number, width: number): number {
    return INSET_PX + ((this.scale.placeOf(time) - this.#from) / this.#size) * (width - 2 * INSET_PX)
  }

  /** How far across the view a pixel is, from 0 to 1. */
  static shareAt(x: number, width: number): number {
    return (x - INSET_PX) / (width - 2 * INSET_PX)
  }

  /** A `factor` over 1 zooms in. What is at `anchor`, a share of the view, stays there. */
  zoomed(factor: number, anchor = 0.5): Span | null {
    return this.narrowed(anchor - anchor / factor, anchor + (1 - anchor) / factor)
  }

  panned(share: number): Span | null {
    return this.narrowed(share, 1 + share)
  }

  /** The span between two shares of the view, kept inside the scale. */
  narrowed(fromShare: number, toShare: number): Span | null {
    const size = this.#size * (toShare - fromShare)
    if (size > 0.999) return null
    const from = clamp(this.#from + this.#size * fromShare, 0, 1 - size)
    const start = this.scale.timeAt(from)
    const end = this.scale.timeAt(from + size)
    return end - start >= LEAST_VIEW_MS ? { start, end } : widened({ start, end })
  }
}

/** Gives a span the least length that can be viewed. */
export function widened({ start, end }: Span): Span {
  const margin = Math.max(LEAST_VIEW_MS - (end - start), 0) / 2
  return { start: start - margin, end: end + margin }
}

/** How the command names sessions and findings. */

import { clock, dayOf, UNKNOWN, withoutMarkdown } from '../../display/index.js'
import type { Finding } from '../../model.js'

const LEAST_ID_LENGTH = 8

export const titleText = (title: string | null) => (title === null ? 'Untitled session' : withoutMarkdown(title))

/** In this machine's time zone, like `--since`. */
export const dayAndClock = (time: string | null) => (time === null ? UNKNOWN : `${dayOf(time)} ${clock(time)}`)

export function findingText({ message, isWindowAssumed, detail }: Finding): string {
  return `${message}${isWindowAssumed ? ' (window assumed)' : ''}${detail ? `: ${detail}` : ''}`
}

/** Shortens one of these ids to a start that no other has. Only a random id is shortened: a name stays whole. */
export function shortIds(ids: readonly string[]): (id: string) => string {
  const sorted = ids.toSorted()
  const places = new Map(sorted.map((id, at) => [id, at]))
  return (id) => {
    const at = places.get(id)
    if (at === undefined || !/^[0-9a-f-]+$/i.test(id)) return id
    const isTaken = (start: string) => [sorted[at - 1], sorted[at + 1]].some((other) => other?.startsWith(start))
    let length = LEAST_ID_LENGTH
    while (length < id.length && isTaken(id.slice(0, length))) length += 1
    return id.slice(0, length)
  }
}

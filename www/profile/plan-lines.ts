/**
 * The lines of the plan: the advice, then the user's own changes. Until one is touched the address holds nothing and
 * the profile's own plan is ticked. After that it lists the ticked changes, and with a `-` the unticked ones that the
 * advice would not bring back.
 */

import type { Advice, Profile } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { logs } from '../state/logs.js'
import { edit, here, navigate, type Route, route } from '../state/route.js'
import { isNamed, settingOf, subjectOf, withValue, wordsFor } from './changes.js'

export interface Line {
  key: string
  /** Absent for a change of the user's own. */
  advice?: Advice
  /** Empty for advice with nothing to replay. */
  changes: readonly string[]
  isTicked: boolean
}

/** Any other sign can be part of a file's name. */
const SEPARATOR = '\n'
const UNTICKED = '-'
const EMPTY = 'none'

/** The library and the open session have a plan each. */
function planKey(place: Route): 'plan' | 'sessionPlan' {
  return place.session ? 'sessionPlan' : 'plan'
}

export function isEdited(place: Route): boolean {
  return Boolean(place[planKey(place)])
}

export function linesOf(profile: Profile, place: Route): Line[] {
  const entries = place[planKey(place)]?.split(SEPARATOR) ?? profile.plan.changes
  const listed = new Map<string, { change: string; isTicked: boolean }>()
  for (const entry of entries.filter((entry) => entry && entry !== EMPTY)) {
    const isTicked = !entry.startsWith(UNTICKED)
    const change = isTicked ? entry : entry.slice(UNTICKED.length)
    listed.set(change, { change, isTicked })
  }

  const advised = sorted(profile.advice, placeOf).map((advice, at): Line => {
    const key = `${advice.kind} ${advice.changes.map(subjectOf).join() || at}`
    const found = advice.changes.flatMap((own) => [...listed.values()].find(({ change }) => fits(own, change)) ?? [])
    const isWhole = found.length === advice.changes.length && found.every((it) => it.isTicked === found[0]?.isTicked)
    if (!found[0] || !isWhole) return { key, advice, changes: advice.changes, isTicked: false }
    for (const { change } of found) listed.delete(change)
    return { key, advice, changes: found.map(({ change }) => change), isTicked: found[0].isTicked }
  })
  const own = [...listed.values()]
    .filter(({ change }) => canShow(profile, change))
    .map(({ change, isTicked }, at): Line => ({ key: `${at} ${subjectOf(change)}`, changes: [change], isTicked }))
  return [...advised, ...own]
}

/** What is in the plan comes first, then what may cost quality, then what has no change to replay. */
function placeOf({ changes, isTradeOff }: Advice): number {
  if (changes.length === 0) return 2
  return isTradeOff ? 1 : 0
}

/** The title of advice names its lifetime or its way to load tools, so only other values can be set on its line. */
export function isAdjustable(advised: string): boolean {
  return ['share', 'size', 'model'].includes(wordsFor(advised).kind)
}

function fits(advised: string, change: string): boolean {
  return isAdjustable(advised) ? subjectOf(advised) === subjectOf(change) : advised === change
}

/** A name from before text was hidden must not stay on the screen. */
function canShow({ rows }: Profile, change: string): boolean {
  return !logs.get().isTextHidden || !isNamed(change) || rows.some((row) => row.change === subjectOf(change))
}

export function isAsAdvised({ advice, changes }: Line): boolean {
  return advice?.changes.join(SEPARATOR) === changes.join(SEPARATOR)
}

export function tick(lines: readonly Line[], line: Line, isTicked: boolean): void {
  navigate(here(planWith(lines, { ...line, isTicked })))
}

/** To set a value is to want the change, so it is ticked too. */
export function setValue(lines: readonly Line[], line: Line, value: string): void {
  edit(planWith(lines, { ...line, changes: line.changes.map((change) => withValue(change, value)), isTicked: true }))
}

export function remove(lines: readonly Line[], line: Line): void {
  navigate(here(routeOf(lines.filter(({ key }) => key !== line.key))))
}

export function reset(): void {
  navigate(here({ [planKey(route.get())]: undefined }))
}

/** Ticks the line that is already about the same thing, or else adds one. Returns that line's subject. */
export function add(lines: readonly Line[], change: string): string {
  const isAbout = (line: Line) =>
    line.changes.some((own) => isSameFile(own, change) || (line.advice ? fits(own, change) : isRival(own, change)))
  const found = lines.find(isAbout)
  const isKept = found && wordsFor(change).kind !== 'none'
  const added = { key: found?.key ?? change, ...found, changes: isKept ? found.changes : [change], isTicked: true }
  navigate(here(planWith(found ? lines : [...lines, added], added)))
  return subjectOf(added.changes[0] ?? change)
}

/** Advice names a file by the end of its path, and a row by all of it. */
function isSameFile(short: string, long: string): boolean {
  const [end = '', path = ''] = [short, long].map((change) => subjectOf(change).replaceAll('\\', '/'))
  return end.startsWith('file:') && path.startsWith('file:') && path.endsWith(`/${end.slice('file:'.length)}`)
}

function isRival(one: string, other: string): boolean {
  return subjectOf(one) === subjectOf(other)
}

/** One thing cannot have two values, so ticking a line unticks any other that sets the same. */
function planWith(lines: readonly Line[], changed: Line): Route {
  const clashes = ({ changes }: Line) => changes.some((own) => changed.changes.some((other) => isRival(own, other)))
  return routeOf(
    lines.map((line) => {
      if (line.key === changed.key) return changed
      return changed.isTicked && clashes(line) ? { ...line, isTicked: false } : line
    }),
  )
}

function routeOf(lines: readonly Line[]): Route {
  const entries = lines.flatMap((line) => {
    if (line.isTicked) return line.changes
    return isAsAdvised(line) ? [] : line.changes.map((change) => UNTICKED + change)
  })
  return { [planKey(route.get())]: entries.join(SEPARATOR) || EMPTY }
}

/** The value that a line's control shows. */
export function valueOfLine({ changes: [first = ''] }: Line): string {
  return settingOf(first)
}

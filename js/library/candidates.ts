/**
 * Reads only the logs that a question about a few sessions needs, and gives the answer that reading all would.
 *
 * A glimpse of a file's two ends tells when it was written and in which project. The groups that may hold a wanted
 * session are read, then whatever the engine says may change those sessions, until nothing more is called for.
 */

import type { Group } from '../input/walk.js'
import type { Glimpse, Period, Reach } from '../wasm/boundary.js'

/** Records are not quite in order, and an agent may warm up a little before its session begins. */
const SLACK_MS = 10 * 60_000

/** What is known of the wanted sessions beforehand. */
export interface Wanted {
  last?: number | undefined
  since?: number | undefined
  until?: number | undefined
  idStarts?: readonly string[] | undefined
  isInProject?: ((project: string) => boolean) | undefined
}

export interface Host {
  /** Resolves when their sessions are up to date. */
  read(groups: Group[]): Promise<void>
  /** Those of the sessions read so far that are wanted, newest first. Undefined if one that is named is not there. */
  choose(): readonly { id: string; endedAt: string | null }[] | undefined
  reach(ids: string[]): Reach
}

interface Seen {
  group: Group
  first: number
  last: number
  projects: (string | null)[]
  sessions: string[]
}

/** `glimpses` has those of each group's files. */
export async function readCandidates(
  groups: Group[],
  glimpses: Glimpse[][],
  wanted: Wanted,
  host: Host,
): Promise<void> {
  const seen = groups.map((group, at) => sumUp(group, glimpses[at] ?? []))
  const unread = new Set(seen.filter((it) => it !== undefined))
  const candidates = [...unread].filter((it) => mayBeWanted(it, wanted)).sort((a, b) => b.last - a.last)
  const read = (some: Seen[], more: Group[] = []) => {
    for (const it of some) unread.delete(it)
    return host.read([...more, ...some.map(({ group }) => group)])
  }

  const unknown = groups.filter((_, at) => !seen[at])
  await read(candidates.slice(0, wanted.last), unknown)
  for (let step = wanted.last ?? 0; unread.size > 0; step *= 2) {
    const chosen = host.choose()
    const reach = host.reach(chosen?.map(({ id }) => id) ?? [])
    if (!chosen || reach.isUnbounded) return read([...unread])

    const waiting = candidates.filter((it) => unread.has(it))
    const oldest = Date.parse(chosen[(wanted.last ?? 0) - 1]?.endedAt ?? '')
    const mayBeNewer = Number.isNaN(oldest)
      ? waiting.slice(0, step)
      : waiting.filter((it) => it.last + SLACK_MS >= oldest)
    const next = new Set([...mayBeNewer, ...[...unread].filter(reachTest(reach))])
    // An empty answer says how many sessions there are.
    if (next.size === 0) return chosen.length > 0 ? undefined : read([...unread])
    await read([...next])
  }
}

/** Undefined for a group that has to be read to tell anything. */
function sumUp(group: Group, glimpses: readonly Glimpse[]): Seen | undefined {
  const seen: Seen = { group, first: Infinity, last: -Infinity, projects: [], sessions: [] }
  for (const glimpse of glimpses) {
    if (glimpse === 'unknown') return undefined
    if (glimpse === 'undated') continue
    seen.first = Math.min(seen.first, glimpse.first)
    seen.last = Math.max(seen.last, glimpse.last)
    seen.projects.push(glimpse.project)
    if (glimpse.session !== null) seen.sessions.push(glimpse.session)
  }
  return seen.projects.length > 0 ? seen : undefined
}

function mayBeWanted(seen: Seen, { since = -Infinity, until = Infinity, idStarts, isInProject }: Wanted): boolean {
  return (
    overlaps(seen, since, until) &&
    (!isInProject || seen.projects.some((project) => project === null || isInProject(project))) &&
    (!idStarts ||
      idStarts.some((start) => seen.group.key.includes(start) || seen.sessions.some((id) => id.startsWith(start))))
  )
}

function overlaps({ first, last }: Seen, from: number, to: number): boolean {
  return last + SLACK_MS >= from && first - SLACK_MS <= to
}

function reachTest(reach: Reach): (seen: Seen) => boolean {
  const [periods, names] = [joined(reach.periods), new Set(reach.names)]
  const isDuring = (seen: Seen, { from, to, project }: Period) =>
    overlaps(seen, from, to) && (project === null || seen.projects.some((own) => own === null || own === project))
  const isNamed = ({ group, sessions }: Seen) =>
    sessions.some((id) => names.has(id)) || (group.key.match(UUIDS)?.some((id) => names.has(id)) ?? false)
  return (seen) => periods.some((period) => isDuring(seen, period)) || isNamed(seen)
}

const UUIDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi

/** A wide choice has a period for each of very many sessions, and most of them touch. */
function joined(periods: readonly Period[]): Period[] {
  const latest = new Map<string | null, Period>()
  const all: Period[] = []
  for (const period of periods.toSorted((a, b) => a.from - b.from)) {
    const before = latest.get(period.project)
    if (before && period.from <= before.to) {
      before.to = Math.max(before.to, period.to)
    } else {
      const own = { ...period }
      latest.set(own.project, own)
      all.push(own)
    }
  }
  return all
}

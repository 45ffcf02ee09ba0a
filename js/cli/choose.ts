/** Which sessions, and which agent, the flags mean. */

import { resolve } from 'node:path'
import type { LibraryView } from '../api.js'
import { count, relativePath } from '../display/index.js'
import type { Agent, Session, SessionSummary } from '../model.js'
import { UsageError } from './common/options.js'
import { expandHome } from './common/paths.js'
import type { Flags } from './flags.js'
import { agentLabel, shortIds } from './views/names.js'

const UNIT_MS: Record<string, number> = { h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const CANDIDATES_SHOWN = 12

/** Gives the chosen sessions, newest first. */
export type Chooser = (all: readonly SessionSummary[]) => readonly SessionSummary[]

/** Checks the flags at once. Undefined if they choose everything. */
export function readChooser(flags: Flags): Chooser | undefined {
  const { since, until, project, session, last } = flags
  if ([since, until, project, session, last].every((value) => value === undefined)) return undefined
  const from = since === undefined ? undefined : spanOf('since', since).start
  const to = until === undefined ? undefined : spanOf('until', until).end
  if (from !== undefined && to !== undefined && from > to) throw new UsageError('--since is later than --until.')
  if (last !== undefined && !/^0*[1-9]\d*$/.test(last))
    throw new UsageError(`--last takes a number of sessions, not "${last}".`)
  const isInProject = project === undefined ? () => true : projectTest(project)
  // A session without times is in no range.
  const isInRange = ({ startedAt, endedAt }: SessionSummary) =>
    (from === undefined || Date.parse(endedAt ?? startedAt ?? '') >= from) &&
    (to === undefined || Date.parse(startedAt ?? endedAt ?? '') <= to)

  return (all) => {
    const ids = session && new Set(session.flatMap((start) => idsStarting(start, all, flags.watch ?? false)))
    return all
      .filter((summary) => (ids?.has(summary.id) ?? true) && isInRange(summary) && isInProject(summary.project))
      .slice(0, last === undefined ? undefined : Number(last))
  }
}

function idsStarting(start: string, all: readonly SessionSummary[], mayComeLater: boolean): string[] {
  if (all.some(({ id }) => id === start)) return [start]
  const ids = all.map(({ id }) => id).filter((id) => id.startsWith(start))
  if (ids.length > 1) throw new Error(`${ids.length} sessions have an id that starts with "${start}". Give more of it.`)
  if (ids.length === 0 && !mayComeLater) throw new Error(`No session has an id that starts with "${start}".`)
  return ids
}

/** The first and last millisecond that a date stands for. Without a zone, it is in this machine's. */
function spanOf(flag: string, given: string): { start: number; end: number } {
  const text = given.trim().toLowerCase()
  const moment = (time: number) => ({ start: time, end: time })
  const dayAt = (year: number, month: number, day: number) => ({
    start: new Date(year, month, day).getTime(),
    end: new Date(year, month, day + 1).getTime() - 1,
  })

  const [, amount, unit = ''] = /^(\d+) ?([hdw])$/.exec(text) ?? []
  if (amount) return moment(Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0))
  const [now, daysAgo] = [new Date(), ['today', 'yesterday'].indexOf(text)]
  if (daysAgo >= 0) return dayAt(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo)

  const date = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ](.+))?$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? []
  const [year, month, day, time] = [Number(date[1]), Number(date[2]) - 1, Number(date[3]), date[4]]
  const utc = new Date(Date.UTC(year, month, day))
  // A date rolls 30 February over into March.
  if (utc.getUTCMonth() === month) {
    if (time === undefined) return dayAt(year, month, day)
    const exact = Date.parse(`${utc.toISOString().slice(0, 11)}${time.toUpperCase()}`)
    if (!Number.isNaN(exact)) return moment(exact)
  }
  throw new UsageError(`--${flag} takes a date such as 2026-03-01, 2026-03-01T14:30, today or 7d, not "${given}".`)
}

function projectTest(text: string): (project: string | null) => boolean {
  if (/^\.\.?([\\/]|$)/.test(text)) {
    const folder = resolve(text)
    return (project) => project !== null && relativePath(project, folder) !== project
  }
  const comparable = (path: string) => path.normalize().replaceAll('\\', '/').toLowerCase()
  const wanted = comparable(expandHome(text))
  return (project) => project !== null && comparable(`${project}/`).includes(wanted)
}

export interface ChosenAgent {
  session: Session
  agent: Agent
}

/** The one agent of these sessions with that id, name or type, else with an id that starts so. */
export function chooseAgent(library: LibraryView, chosen: readonly SessionSummary[], text: string): ChosenAgent {
  const all = chosen
    .flatMap(({ id }) => library.session(id) ?? [])
    .flatMap((session) => session.agents.map((agent) => ({ session, agent })))
  const idsOf = (agent: Agent) => [agent.id, ...agent.agentIds]
  const isText = (name: string | null) => name?.toLowerCase() === text.toLowerCase()
  const tests: ((agent: Agent) => boolean)[] = [
    (agent) => idsOf(agent).some((id) => id === text || `agent-${id}` === text),
    (agent) => isText(agent.name),
    (agent) => isText(agent.subagentType),
    (agent) => idsOf(agent).some((id) => id.startsWith(text)),
  ]
  const found = tests.map((test) => all.filter(({ agent }) => test(agent))).find((matches) => matches.length > 0) ?? []
  if (found.length === 1 && found[0]) return found[0]

  const shortId = shortIds(library.summaries.map(({ id }) => id))
  const candidates = found.length > 0 ? found : all
  const lines = candidates.slice(0, CANDIDATES_SHOWN).map(({ session, agent }) => {
    const about = (agent.kind === 'main' ? session.title : agent.description) ?? ''
    return `  ${agent.id}  --session ${shortId(session.id)}  ${agentLabel(agent)}  ${about}`.trimEnd()
  })
  if (candidates.length > lines.length) lines.push(`  and ${count(candidates.length - lines.length)} more`)
  const message =
    found.length > 0
      ? `${count(found.length)} agents match "${text}". Give one's id, and its session or --last 1:`
      : `No agent of the chosen sessions matches "${text}".${all.length > 0 ? ' These are there:' : ''}`
  throw new AggregateError(lines, message)
}

/** `--profile`: what to change, and what the money went on, in a screenful. */

import {
  agentLabel,
  count,
  cutMiddle,
  dollars,
  duration,
  percent,
  plural,
  relativePath,
  sourceName,
  TOKEN_CLASSES,
  tokens,
} from '../../display/index.js'
import type { Agent, Profile, Session } from '../../model.js'
import { printable } from '../common/terminal.js'
import { activityLines } from './activity.js'
import { adviceLines } from './advice.js'
import { type Cell, columns, hanging } from './layout.js'
import { asText, atMost, costNote, costWithEstimate, leftOut, type Selection } from './selection.js'

const HEADINGS = ['>COST', '>SHARE', '>LOADS', '>TOKENS', 'CATEGORY', 'NAME', 'TARGET']
const SHOWN = { rows: 12, parts: 10 }
const NAME_LENGTH = 36
const TARGET_LENGTH = 52

/** The one agent that a view is of. */
export interface OneAgent {
  session: Session
  agent: Agent
}

export function subjectOf({ summaries, shortId }: Selection, of?: OneAgent): string {
  if (!of) return plural(summaries.length, 'session')
  return `${agentLabel(of.session, of.agent.id)} in session ${shortId(of.session.id)}`
}

export function profileText(profile: Profile, selection: Selection, of?: OneAgent): string {
  const { paint } = selection
  const { cost, unprofiledSessions } = profile
  return asText([
    paint('bold', printable(`${subjectOf(selection, of)}, ${costWithEstimate(cost)}`)),
    ...(of ? agentLines(of.agent, selection) : []),
    '',
    paint('bold', 'What to change'),
    ...adviceLines(profile, selection),
    '',
    paint('bold', 'What it went on'),
    ...rowLines(profile, selection),
    ...activityLines(profile, selection),
    costNote(
      cost,
      selection,
      'A source pays for each request that carried it. ~ marks an estimate.',
      unprofiledSessions > 0 &&
        `Saved without a profile, and so unexplained: ${plural(unprofiledSessions, 'session')}.`,
    ),
  ])
}

/** `name value, name value`, the largest first. */
function parts(
  values: Partial<Record<string, number>>,
  format: (value: number) => string,
  selection: Selection,
): string {
  const present = Object.entries(values).flatMap(([name, value]) => (value ? { name, value } : []))
  const shown = atMost(
    present.toSorted((a, b) => b.value - a.value),
    SHOWN.parts,
    selection,
  )
  const more = shown.length < present.length ? ` and ${count(present.length - shown.length)} more` : ''
  return shown.map(({ name, value }) => `${name} ${format(value)}`).join(', ') + more
}

function agentLines({ context, profile, time }: Agent, selection: Selection): string[] {
  const { width } = selection
  const times = time && {
    model: time.modelMs,
    tools: time.toolsMs,
    'waiting for agents': time.agentsMs,
    'waiting for you': time.userMs,
    compacting: time.compactingMs,
    other: time.otherMs,
  }
  return [
    ...(context && profile
      ? hanging('Peak  ', `${tokens(context.peakTokens)}: ${parts(profile.peakTokens, tokens, selection)}`, width)
      : []),
    ...(times ? hanging('Time  ', parts(times, duration, selection), width) : []),
  ]
}

function rowLines({ rows, cost: { usd: total }, tokenClasses, agentTypes }: Profile, selection: Selection): string[] {
  if (rows.length === 0) return ['The logs hold no requests.']
  const byCategory: Record<string, number> = {}
  for (const { category, usd } of rows) byCategory[category] = (byCategory[category] ?? 0) + usd
  const sums = {
    Sources: byCategory,
    Tokens: Object.fromEntries(
      Object.entries(TOKEN_CLASSES).map(([key, name]) => [name, tokenClasses[key as keyof typeof TOKEN_CLASSES]]),
    ),
    ...(agentTypes.length > 1 && {
      Agents: Object.fromEntries(agentTypes.map(({ agentType, usd }) => [agentType, usd])),
    }),
  }
  const projects = new Set(selection.summaries.map(({ project }) => project))
  // Among several projects, a relative path would not say whose it is.
  const [project] = projects.size === 1 ? projects : []
  const cut = (text: string, length: number) => (selection.showsAll ? text : cutMiddle(text, length))

  const shown = atMost(rows, SHOWN.rows, selection)
  const cells = shown.map((row): Cell[] => [
    [total > 0 ? dollars(row.usd) : '?'],
    [total > 0 ? percent((100 * row.usd) / total) : '?'],
    [count(row.loads)],
    [row.tokens > 0 ? `${row.isEstimate ? '~' : ''}${tokens(row.tokens)}` : ''],
    [row.category],
    [cut(sourceName(row) ?? '', NAME_LENGTH)],
    [cut(relativePath(row.target ?? '', project), TARGET_LENGTH)],
  ])
  return [
    ...Object.entries(total > 0 ? sums : {}).flatMap(([name, usd]) =>
      hanging(name.padEnd(9), parts(usd, dollars, selection), selection.width),
    ),
    ...columns(HEADINGS, cells, selection.paint),
    ...leftOut(rows.length - shown.length, 'smaller row', selection),
  ]
}

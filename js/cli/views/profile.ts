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
import { type Cell, columns, hanging } from './layout.js'
import { asText, atMost, costNote, costWithEstimate, leftOut, type Selection } from './selection.js'

const HEADINGS = ['>COST', '>SHARE', '>LOADS', '>TOKENS', 'CATEGORY', 'NAME', 'TARGET']
const SHOWN = { advice: 5, rows: 12, sessions: 3, parts: 10 }
const NAME_LENGTH = 36
const TARGET_LENGTH = 52

/** `of` is the one agent that the profile is of, if it is of one. */
export function profileText(profile: Profile, selection: Selection, of?: { session: Session; agent: Agent }): string {
  const { paint } = selection
  const { cost, unprofiledSessions } = profile
  const subject = of
    ? `${agentLabel(of.session, of.agent.id)} in session ${selection.shortId(of.session.id)}`
    : plural(selection.summaries.length, 'session')
  return asText([
    paint('bold', printable(`${subject}, ${costWithEstimate(cost)}`)),
    ...(of ? agentLines(of.agent, selection) : []),
    '',
    paint('bold', 'What to change'),
    ...adviceLines(profile, selection),
    '',
    paint('bold', 'What it went on'),
    ...rowLines(profile, selection),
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

function adviceLines({ advice }: Profile, selection: Selection): string[] {
  const { paint, width, shortId, summaries } = selection
  if (advice.length === 0) return ['Nothing was found that is worth 1% of the cost.']
  const shown = atMost(advice, SHOWN.advice, selection)
  const indent = Math.max(...shown.map(({ usd }) => dollars(usd).length))
  const lines = shown.flatMap(({ usd, message, fix, overlap, sessionIds }) => {
    const ids = atMost(sessionIds, SHOWN.sessions, selection).map(shortId)
    const more = sessionIds.length > ids.length ? ` and ${count(sessionIds.length - ids.length)} more` : ''
    const where = summaries.length > 1 && ids.length > 0 ? ` (${ids.join(', ')}${more})` : ''
    return [
      ...hanging(`${dollars(usd).padStart(indent)}  `, `${message}${where}${overlap ? ` ${overlap}` : ''}`, width),
      ...hanging(`${' '.repeat(indent)}  `, `Fix: ${fix}`, width).map((line) => paint('green', line)),
    ]
  })
  return [
    ...lines,
    ...leftOut(advice.length - shown.length, 'smaller piece of advice', selection, 'smaller pieces of advice'),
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

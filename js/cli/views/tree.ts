/** The default view: each session's findings and its tree of agents. */

import {
  agentLabel,
  costText,
  dollars,
  duration,
  percent,
  plural,
  shortModel,
  tokens,
  totalTokens,
  UNKNOWN,
} from '../../display/index.js'
import type { Agent, Session } from '../../model.js'
import { printable, TIER_COLOURS } from '../common/terminal.js'
import { gapNotes } from './diagnostics.js'
import { type Cell, columns, hanging, shorten } from './layout.js'
import { dayAndClock, findingText, shortIds, titleText } from './names.js'
import { asText, atMost, costWithEstimate, leftOut, type Selection, sessionsOf, totalLines } from './selection.js'

const HEADINGS = ['AGENT', 'STATUS', 'MODEL', '>CONTEXT', '>TOKENS', '>COST', '>TIME', 'ID', 'SKILLS']
const SHOWN = { sessions: 10, agents: 30, findings: 10, skills: 8 }
const LABEL_LENGTH = 44
const TITLE_LENGTH = 80
const MAX_INDENT = 12

/** The newest session comes last, next to the prompt. */
export function treeText(selection: Selection): string {
  const { summaries } = selection
  const shown = atMost(summaries, SHOWN.sessions, selection)
  const wholes = sessionsOf(selection, shown)
  const sessions = wholes.map((session) => sessionLines(session, selection))
  const wasRefused = wholes.some(({ findings }) => findings.some(({ kind }) => kind === 'usage-limit'))
  const older = leftOut(summaries.length - shown.length, 'older session', selection)
  const isRough = sessions.flat().some((line) => /~<?\d+%/.test(line))
  return asText([
    ...sessions.reverse().flatMap((lines) => [...lines, '']),
    ...older.map((line) => line + selection.paint('dim', ', and --list a line for each')),
    ...totalLines(selection, isRough && '~ marks an assumed window or an estimate.'),
    ...(wasRefused ? [selection.paint('dim', '--limits shows what used a limit.')] : []),
    ...gapNotes(selection.totals().diagnostics).map((note) => selection.paint('dim', printable(note))),
  ])
}

function sessionLines(session: Session, selection: Selection): string[] {
  const { agents, loggedCostUsd } = session
  const { paint, shownId } = selection
  const logged = loggedCostUsd === null ? '' : ` (logged: ${dollars(loggedCostUsd)})`
  const summary = selection.summaries.find(({ id }) => id === session.id)
  const facts = [
    shownId(session.id),
    session.project,
    session.startedAt && dayAndClock(session.startedAt),
    plural(agents.length, 'agent'),
    session.isKeptOnly && 'its logs are gone',
    summary?.whole && `the chosen requests cost ${costText(summary.cost)}`,
  ]

  const depths = new Map<string | null, number>([[null, -1]])
  for (const { id, parentId } of agents) depths.set(id, (depths.get(parentId) ?? 0) + 1)
  const shortId = shortIds(agents.flatMap(({ id, agentIds }) => [...new Set([shownId(id), ...agentIds])]))
  const shown = selection.showsAll ? agents : mainAgents(session)
  const rows = shown.map((agent): Cell[] => [
    nameCell(session, agent, depths.get(agent.id) ?? 0),
    ...figureCells(agent),
    [shortId(shownId(agent.id)), 'dim'],
    [skillsText(agent, selection), 'amber'],
  ])
  return [
    `${paint('bold', shorten(printable(titleText(session.title)), TITLE_LENGTH))}  ${costWithEstimate(session.cost)}${logged}`,
    paint('dim', printable(facts.filter(Boolean).join('  '))),
    ...findingLines(session, selection),
    ...columns(HEADINGS, rows, paint),
    ...leftOut(agents.length - shown.length, 'agent', selection),
  ]
}

/** Those that went wrong, then the costliest, each with its ancestors, in the tree's order. */
function mainAgents({ agents, findings }: Session): Agent[] {
  const byId = new Map(agents.map((agent) => [agent.id, agent]))
  const troubled = findings.flatMap(({ severity, agentId }) => (severity !== 'info' && byId.get(agentId)) || [])
  const kept = new Set<Agent>()
  for (const agent of [...troubled, ...agents.toSorted((a, b) => b.cost.usd - a.cost.usd)]) {
    const line: Agent[] = []
    for (
      let at: Agent | undefined = agent;
      at && !kept.has(at) && line.length <= SHOWN.agents;
      at = byId.get(at.parentId ?? '')
    )
      line.push(at)
    if (kept.size + line.length <= SHOWN.agents) for (const member of line) kept.add(member)
  }
  return agents.filter((agent) => kept.has(agent))
}

function findingLines(session: Session, selection: Selection): string[] {
  const { findings } = session
  const shown = atMost(findings, SHOWN.findings, selection)
  const lines = shown.flatMap((finding) => {
    const { agentId, severity } = finding
    const text = `${agentLabel(session, agentId)} ${findingText(finding)}`
    const colour = severity === 'error' ? 'red' : severity === 'info' ? 'dim' : undefined
    return hanging(severity === 'info' ? '- ' : '! ', text, selection.width).map((line) =>
      selection.paint(colour, line),
    )
  })
  return [...lines, ...leftOut(findings.length - shown.length, 'finding', selection)]
}

function nameCell(session: Session, agent: Agent, depth: number): Cell {
  const indent = '  '.repeat(Math.min(depth, MAX_INDENT)) + (depth > MAX_INDENT ? `(${depth}) ` : '')
  const isUnlinked = agent.parentId !== null && agent.linkedBy === null && agent.kind === 'subagent'
  const parts = [
    agentLabel(session, agent.id),
    agent.runs.length > 1 && ` x${agent.runs.length}`,
    agent.id === session.winnerId && ' (winner)',
    isUnlinked && ' (unlinked)',
    agent.description && `  ${agent.description}`,
  ]
  return [indent + shorten(parts.filter(Boolean).join(''), LABEL_LENGTH), agent.kind === 'helper' ? 'dim' : undefined]
}

function figureCells(agent: Agent): Cell[] {
  const { context, status } = agent
  const about = context?.isWindowAssumed || context?.isEstimate ? '~' : ''
  const fill = context?.peakFill ? ` ${about}${percent(context.peakFill.percent)}` : ''
  const isKnown = !agent.isPartial || agent.models.length > 0
  return [
    agent.isLive ? ['running', 'green'] : [status, status === 'failed' || status === 'interrupted' ? 'red' : undefined],
    [shortModel(agent.model)],
    [context ? tokens(context.peakTokens) + fill : UNKNOWN, TIER_COLOURS[context?.peakFill?.tier ?? 'nominal']],
    [isKnown ? tokens(totalTokens(agent.usage)) : '?'],
    [isKnown ? costText(agent.cost) : '?'],
    [duration(agent.workingMs ?? agent.durationMs)],
  ]
}

function skillsText({ skills }: Agent, selection: Selection): string {
  if (!skills) return '?'
  const counts = new Map<string, number>()
  for (const { canonicalName, source, ok } of skills) {
    const how = ok ? source : 'failed'
    const text = how === 'invoked' ? `/${canonicalName}` : `/${canonicalName} (${how})`
    counts.set(text, (counts.get(text) ?? 0) + 1)
  }
  const texts = [...counts].map(([text, uses]) => (uses > 1 ? `${text} x${uses}` : text))
  const shown = atMost(texts, SHOWN.skills, selection)
  return shown.join(', ') + (shown.length < texts.length ? ` and ${texts.length - shown.length} more (--all)` : '')
}

/** A report as a table per session. */

import stringWidth from 'fast-string-width'
import { costText, dollars, duration, percent, plural, shortModel, tokens, totalTokens } from '../display/index.js'
import type { Agent, Diagnostic, Report, Session } from '../model.js'
import { type Colour, type Paint, printable, TIER_COLOURS } from './terminal.js'

const HEADINGS = ['AGENT', 'STATUS', 'MODEL', 'CONTEXT', 'TOKENS', 'COST', 'TIME', 'SKILLS']
const NUMBER_COLUMNS = [3, 4, 5, 6]
const LABEL_WIDTH = 44
const MAX_INDENT = 12
const MAX_FINDINGS = 5
const MAX_DIAGNOSTICS = 20

type Cell = [text: string, colour?: Colour]

/** The newest session comes last, next to the prompt. */
export function table(report: Report, paint: Paint): string {
  const sessions = report.sessions.map((session) => sessionTable(session, paint)).reverse()
  const incomplete = report.isIncomplete ? ', incomplete' : ''
  const total = `${plural(report.sessions.length, 'session')}, ${tokens(totalTokens(report.usage))} tokens, ${costText(report.cost)}${incomplete}`
  const unpriced = report.cost.unpricedModels.map(printable).join(', ')
  const notes = [
    'Cost is an estimate at API prices.',
    report.cost.isLowerBound && '≥ marks a lower bound.',
    sessions.some((text) => /~\d+%/.test(text)) && '~ marks an assumed window or an estimate.',
    unpriced && `No price for ${unpriced}: set one with --settings.`,
  ]
  return `${[...sessions, paint('bold', total)].join('\n\n')}\n${paint('dim', notes.filter(Boolean).join(' '))}\n`
}

/** What was lost, repaired or missing. Notes that change nothing are left to the JSON. */
export function diagnostics(all: readonly Diagnostic[]): string {
  const shown = all.filter((note) => note.severity !== 'info')
  const lines = shown.slice(0, MAX_DIAGNOSTICS).map(({ severity, path, sessionId, lines, count, message }) => {
    const more = count > Math.max(lines.length, 1) ? ` (${count} times)` : ''
    const place = [path ?? sessionId, lines.join(',')].filter(Boolean).join(':')
    return printable([severity, place, message].filter(Boolean).join(': ') + more)
  })
  if (shown.length > lines.length) lines.push(`and ${shown.length - lines.length} more; --json lists them all`)
  return lines.map((line) => `${line}\n`).join('')
}

function sessionTable(session: Session, paint: Paint): string {
  const { agents, findings, loggedCostUsd } = session
  const depths = new Map<string | null, number>([[null, -1]])
  const rows = agents.map((agent) => {
    depths.set(agent.id, (depths.get(agent.parentId) ?? 0) + 1)
    return agentRow(agent, depths.get(agent.id) ?? 0, agent.id === session.winnerId)
  })
  const logged = loggedCostUsd === null ? '' : ` (logged: ${dollars(loggedCostUsd)})`
  const facts = [
    session.id,
    session.project,
    session.startedAt?.replace(/T(\d+:\d+).*/, ' $1 UTC'),
    plural(agents.length, 'agent'),
  ]
  const lines = [
    `${paint('bold', shorten(printable(session.title ?? 'Untitled session'), 80))}  ${costText(session.cost)}${logged}`,
    paint('dim', printable(facts.filter(Boolean).join('  '))),
  ]
  for (const { agentId, severity, message, detail, isWindowAssumed } of findings.slice(0, MAX_FINDINGS)) {
    const agent = agents.find(({ id }) => id === agentId)
    const text = `! ${agent ? label(agent) : agentId} ${message}${isWindowAssumed ? ' (window assumed)' : ''}${detail ? `: ${detail}` : ''}`
    lines.push(paint(severity === 'error' ? 'red' : undefined, shorten(printable(text), 120)))
  }
  if (findings.length > MAX_FINDINGS) lines.push(`! and ${findings.length - MAX_FINDINGS} more`)
  return lines.concat(align([HEADINGS.map((heading): Cell => [heading, 'dim']), ...rows], paint)).join('\n')
}

function agentRow(agent: Agent, depth: number, isWinner: boolean): Cell[] {
  const { context, status } = agent
  const indent = '  '.repeat(Math.min(depth, MAX_INDENT)) + (depth > MAX_INDENT ? `(${depth}) ` : '')
  const isUnlinked = agent.parentId !== null && agent.linkedBy === null && agent.kind === 'subagent'
  const marks = [
    agent.runs.length > 1 && ` x${agent.runs.length}`,
    isWinner && ' (winner)',
    isUnlinked && ' (unlinked)',
  ]
  const name = `${label(agent)}${marks.filter(Boolean).join('')}${agent.description ? `  ${agent.description}` : ''}`
  const about = context?.isWindowAssumed || context?.isEstimate ? '~' : ''
  const fill = context?.peakFill ? ` ${about}${percent(context.peakFill.percent)}` : ''
  const isKnown = !agent.isPartial || agent.models.length > 0
  return [
    [indent + shorten(printable(name), LABEL_WIDTH), agent.kind === 'helper' ? 'dim' : undefined],
    agent.isLive ? ['running', 'green'] : [status, status === 'failed' || status === 'interrupted' ? 'red' : undefined],
    [printable(shortModel(agent.model))],
    [context ? tokens(context.peakTokens) + fill : '-', TIER_COLOURS[context?.peakFill?.tier ?? 'nominal']],
    [isKnown ? tokens(totalTokens(agent.usage)) : '?'],
    [isKnown ? costText(agent.cost) : '?'],
    [duration(agent.durationMs)],
    [printable(skills(agent)), 'amber'],
  ]
}

function align(rows: Cell[][], paint: Paint): string[] {
  const widths = HEADINGS.map((_, at) => rows.reduce((most, row) => Math.max(most, stringWidth(row[at]?.[0] ?? '')), 0))
  const cell = ([text, colour]: Cell, at: number) => {
    const padding = ' '.repeat((widths[at] ?? 0) - stringWidth(text))
    return NUMBER_COLUMNS.includes(at) ? padding + paint(colour, text) : paint(colour, text) + padding
  }
  return rows.map((row) => row.map(cell).join('  ').trimEnd())
}

function skills({ skills }: Agent): string {
  if (!skills) return '?'
  const counts = new Map<string, number>()
  for (const { skill, source, ok } of skills) {
    const how = ok ? source : 'failed'
    const text = how === 'invoked' ? `/${skill}` : `/${skill} (${how})`
    counts.set(text, (counts.get(text) ?? 0) + 1)
  }
  return [...counts].map(([text, uses]) => (uses > 1 ? `${text} x${uses}` : text)).join(', ')
}

const label = (agent: Agent) => (agent.kind === 'main' ? 'main' : (agent.name ?? agent.subagentType ?? agent.id))

function shorten(text: string, length: number): string {
  const characters = [...text]
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text
}

/** `--fail-on`, `--max-cost` and `--require-skill`. A gate never passes on what the logs cannot tell. */

import { agentLabel, agentType, count, dollars, plural, readDollars } from '../display/index.js'
import type { Agent, Finding, FindingKind, Report, Session } from '../model.js'
import { readFlag, UsageError } from './common/options.js'
import { warn } from './common/output.js'
import type { Flags } from './flags.js'
import { findingText } from './views/names.js'
import { type Selection, sessionsOf } from './views/selection.js'

const REASONS_SHOWN = 20
const ONLY_TOTALS = 'its log holds only totals, and no requests, tool calls or skills'

/** What a gate needs to know of how the logs were read. */
export interface Reading {
  /** A sentence for each input that gave no session, and one for the sessions that no range of dates can hold. */
  leftOut: string[]
  hasOwnPrices: boolean
}

/** The chosen sessions. */
export interface Evidence extends Reading {
  sessions: readonly Session[]
  /** The ids of those that lie only in part inside the chosen dates. */
  inPart: ReadonlySet<string>
  totals: Omit<Report, 'sessions'>
  /** Names an agent so that its session and its transcript can be found. */
  describe(session: Session, agent: Agent): string
}

export interface Gate {
  /** The flag, as it was given. */
  name: string
  /** Why it is not met. Empty if it is. */
  check(evidence: Evidence): string[]
}

/** Why the logs cannot show that an agent is free of something. */
type Doubt = (agent: Agent, session: Session) => string | false

const noTranscript = (agent: Agent) => agent.isPartial && 'its transcript is missing, whole or in part'
/** A run that states its own total, as a headless one does, also states how each of its agents ended. */
const noEnd: Doubt = (agent, { cost }) => cost.isLowerBound && noTranscript(agent)
const hasWorked = ({ usage }: Agent) => usage.inputTokens + usage.outputTokens > 0
const noSteps: Doubt = (agent) =>
  hasWorked(agent) && !agent.isPartial && !agent.skills && agent.toolCalls.length === 0 && ONLY_TOTALS
const noRequests: Doubt = (agent, session) =>
  noSteps(agent, session) ||
  (hasWorked(agent) && !agent.isPartial && !agent.context && 'its log does not show the size of its requests')
const noWindow: Doubt = ({ context, model }) =>
  context?.windowTokens === null && `the context window of ${model ?? 'its model'} is not known; set it with --window`
const noPrice: Doubt = ({ cost }) =>
  cost.unpricedModels.length > 0 && `${cost.unpricedModels.join(', ')} has no price; set one with --settings`
const noEstimate: Doubt = ({ cost }) =>
  cost.isLowerBound && cost.missingUsd === null && 'its cost is a lower bound, and the rest cannot be estimated'

/** Each kind of finding, and what it takes to rule it out. Only old reports have `cost-share`. */
const FINDING_KINDS: Record<Exclude<FindingKind, 'cost-share'>, Doubt[]> = {
  failed: [noEnd],
  interrupted: [noEnd],
  'context-full': [noTranscript, noRequests, noWindow],
  'tool-loop': [noTranscript, noSteps],
  'skill-failed': [noTranscript, noSteps],
  compacted: [noTranscript, noRequests],
  'cache-rebuild': [noTranscript, noRequests, noPrice],
  'skill-repeated': [noTranscript, noSteps, noPrice],
  'usage-limit': [noTranscript],
}

const KINDS = new Map<string, Doubt[]>([
  ...Object.entries(FINDING_KINDS),
  ['unfinished', []],
  ['error', [noEnd]],
  ['warning', [noTranscript, noSteps]],
])

export function readGates(flags: Flags): Gate[] {
  const { 'fail-on': kinds, 'max-cost': limits = [], 'require-skill': skills = [] } = flags
  const gates = [kinds && failOn(kinds), ...limits.map(maxCost), ...skills.map(requireSkill)]
  return gates
    .filter((gate): gate is Gate => Boolean(gate))
    .map(({ name, check }) => ({
      name,
      check: (evidence) =>
        evidence.sessions.length === 0 ? ['no session was chosen'] : [...check(evidence), ...unread(evidence)],
    }))
}

/** What was lost may have held the failure, the spend or the agent. */
function unread({ totals, leftOut }: Evidence): string[] {
  const paths = new Set(totals.diagnostics.flatMap(({ severity, path }) => (severity === 'error' && path) || []))
  const damage = `part of the logs could not be read${paths.size > 0 ? ` (${[...paths].join(', ')})` : ''}`
  return [...leftOut, ...(totals.isIncomplete ? [damage] : [])].map((reason) => `cannot tell: ${reason}`)
}

/** The reasons that `reasonsOf` gives, each with the agent that it is about. */
function byAgent(evidence: Evidence, reasonsOf: (agent: Agent, session: Session) => (string | false)[]): string[] {
  return evidence.sessions.flatMap((session) =>
    session.agents.flatMap((agent) =>
      reasonsOf(agent, session).flatMap((reason) => (reason ? `${evidence.describe(session, agent)}: ${reason}` : [])),
    ),
  )
}

/** Helpers are the program's own side calls, for which it keeps no transcript. */
function doubtsAbout(evidence: Evidence, doubts: Iterable<Doubt>): string[] {
  const reasonsOf = (agent: Agent, session: Session) =>
    agent.kind === 'helper' ? [] : [...doubts].map((doubt) => doubt(agent, session))
  return [...new Set(byAgent(evidence, reasonsOf))].map((reason) => `cannot tell: ${reason}`)
}

function failOn(lists: string[]): Gate {
  const kinds = new Set(lists.flatMap((list) => list.toLowerCase().split(/[,\s]+/)).filter(Boolean))
  const unknown = kinds.size === 0 ? lists.join() : [...kinds].find((kind) => !KINDS.has(kind))
  if (unknown !== undefined) throw new UsageError(`--fail-on takes ${[...KINDS.keys()].join(', ')}, not "${unknown}".`)
  const isWanted = ({ kind, severity }: Finding) =>
    kinds.has(kind) || (severity !== 'info' && kinds.has('warning')) || (severity === 'error' && kinds.has('error'))
  const doubts = new Set([...kinds].flatMap((kind) => KINDS.get(kind) ?? []))

  const found = (agent: Agent, { findings }: Session) => [
    ...findings.filter((finding) => finding.agentId === agent.id && isWanted(finding)).map(findingText),
    kinds.has('unfinished') &&
      agent.status === 'unfinished' &&
      agent.kind !== 'helper' &&
      'its log ends before it does',
  ]
  return {
    name: `--fail-on ${[...kinds].join(',')}`,
    check: (evidence) => [...byAgent(evidence, found), ...doubtsAbout(evidence, doubts)],
  }
}

/** How much more than our sum the programs say that they spent, on calls that they do not log. */
function statedExcess({ sessions, inPart, hasOwnPrices }: Evidence): number {
  // A program knows nothing of the user's prices or dates, and a fork's total holds what it inherited.
  if (hasOwnPrices) return 0
  const comparable = sessions.filter(({ id, inheritedUsage }) => !inPart.has(id) && inheritedUsage.outputTokens === 0)
  return comparable.reduce((sum, { loggedCostUsd, cost }) => sum + Math.max(0, (loggedCostUsd ?? 0) - cost.usd), 0)
}

function maxCost(text: string): Gate {
  const limit = readFlag('max-cost', text, readDollars)
  // Sums of floating-point prices are off by less than this.
  const isOver = (usd: number) => usd > limit + 1e-9
  /** With more digits where cents would read as equal to the limit. */
  const amount = (usd: number) => (dollars(usd) === dollars(limit) ? `$${usd.toFixed(6)}` : dollars(usd))

  function check(evidence: Evidence): string[] {
    const { usd, isLowerBound, missingUsd, unpricedModels } = evidence.totals.cost
    const spent = `${plural(evidence.sessions.length, 'session')} cost ${isLowerBound ? 'at least ' : ''}${amount(usd)}`
    if (isOver(usd)) return [`${spent}, which is over the limit`]
    const stated = usd + statedExcess(evidence)
    if (isOver(stated)) return [`${spent}, but ${amount(stated)} by the program's own total, which is over the limit`]
    const reasons = unpricedModels.map((model) => `cannot tell: ${model} has no price; set one with --settings`)
    // A session whose log states its total needs no transcripts.
    const bounded = { ...evidence, sessions: evidence.sessions.filter(({ cost }) => cost.isLowerBound) }
    reasons.push(...doubtsAbout(bounded, [noTranscript]))
    if (reasons.length > 0 || !isLowerBound) return reasons
    if (isOver(usd + (missingUsd ?? 0)))
      return [`${spent}, a lower bound, and an estimated ${amount(usd + (missingUsd ?? 0))}, which is over the limit`]
    return doubtsAbout(bounded, [noEstimate])
  }
  return { name: `--max-cost ${text}`, check }
}

function requireSkill(text: string): Gate {
  const [, type, skill] = /^\s*([^=]*[^=\s])\s*=\s*\/?(.*\S)\s*$/.exec(text) ?? []
  if (!type || !skill)
    throw new UsageError(`--require-skill takes TYPE=SKILL, such as reviewer=style-guide, not "${text}".`)
  /** A plugin's agents and skills may be named without the plugin. */
  const isNamed = (name: string, wanted: string) => name === wanted || name.endsWith(`:${wanted}`)
  const isOfType = (agent: Agent) => isNamed(agentType(agent), type)

  function lack(agent: Agent): string | false {
    const uses = agent.skills?.filter((use) => use.skill === skill || isNamed(use.canonicalName, skill ?? '')) ?? []
    if (uses.some((use) => use.ok)) return false
    if (uses.length > 0) return `tried to load ${skill}, which failed`
    if (!agent.skills || agent.isPartial)
      return `cannot tell whether it loaded ${skill}: ${noTranscript(agent) || 'its log does not show skills'}`
    return `its log shows no load of ${skill}`
  }

  function check(evidence: Evidence): string[] {
    const agents = evidence.sessions.flatMap((session) => session.agents)
    if (!agents.some(isOfType))
      return [`no agent of type ${type} ran; there were ${[...new Set(agents.map(agentType))].sort().join(', ')}`]
    return byAgent(evidence, (agent) => [
      isOfType(agent) && lack(agent),
      agent.kind === 'subagent' &&
        agent.subagentType === null &&
        lack(agent) &&
        `cannot tell whether it is a ${type}: its type is not logged`,
    ])
  }
  return { name: `--require-skill ${text}`, check }
}

/** How a gate's message names an agent. */
function describer({ shownId, shortId }: Selection): Evidence['describe'] {
  return (session, agent) => {
    const label = agentLabel(session, agent.id)
    return `${label}${label === agent.id ? '' : ` (${shownId(agent.id)})`} in session ${shortId(session.id)}`
  }
}

/** Says on stderr which are not met, for whom and why. */
export function meetsGates(selection: Selection, gates: Gate[], reading: Reading): boolean {
  if (gates.length === 0) return true
  const sessions = sessionsOf(selection, selection.summaries)
  const inPart = new Set(selection.summaries.filter(({ whole }) => whole).map(({ id }) => id))
  const evidence = { ...reading, sessions, inPart, totals: selection.totals(), describe: describer(selection) }
  const unmet = gates
    .map(({ name, check }) => ({ name, reasons: check(evidence) }))
    .filter(({ reasons }) => reasons.length > 0)
  for (const { name, reasons } of unmet) {
    const shown = selection.showsAll ? reasons : reasons.slice(0, REASONS_SHOWN)
    warn(`sidetrace: ${name} is not met`)
    for (const reason of shown) warn(`  ${reason}`)
    if (shown.length < reasons.length) warn(`  and ${count(reasons.length - shown.length)} more; --all shows them`)
  }
  return unmet.length === 0
}

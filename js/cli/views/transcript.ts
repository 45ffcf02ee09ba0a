/** `--transcript`: one agent's rows as Markdown. Log text is quoted or fenced, so that it cannot pass for a row. */

import type { Transcript } from '../../api.js'
import {
  agentLabel,
  count,
  duration,
  exactClock,
  plural,
  shortModel,
  shortTarget,
  tokens,
} from '../../display/index.js'
import type { Agent, Part, Row, Session, ToolCall } from '../../model.js'
import { printable, printableLines } from '../common/terminal.js'
import { dayAndClock } from './names.js'
import { costWithEstimate, type Selection } from './selection.js'

/** The task is at the start, and how it ended at the end. */
const SHOWN = { first: 8, last: 32, errors: 40 }
/** A message is there to be read. A tool's input or result only has to be recognised. */
const MESSAGE_LIMIT = { lines: 60, characters: 4000 }
const DETAIL_LIMIT = { lines: 12, characters: 800 }
const TARGET_LENGTH = 80

type Limit = typeof DETAIL_LIMIT | undefined

/** Numbers from 1, or the id of a row. */
export type RowRange = { first: number; last: number } | { id: string }

export interface WantedRows {
  session: Session
  agent: Agent
  range: RowRange | undefined
  isErrorsOnly: boolean
}

/** Indexes into the transcript. */
function wantedIndexes(transcript: Transcript, { range, isErrorsOnly }: WantedRows): number[] {
  const { rows } = transcript
  let indexes = [...rows.keys()]
  if (range) {
    indexes = 'id' in range ? [transcript.indexOf(range.id)] : indexes.slice(range.first - 1, range.last)
    if (!rows[indexes[0] ?? -1])
      throw new Error(
        `The transcript has ${plural(rows.length, 'row')}, and no row ${'id' in range ? range.id : range.first}.`,
      )
  }
  return isErrorsOnly ? indexes.filter((index) => rows[index]?.isError) : indexes
}

export async function transcriptJson(transcript: Transcript, wanted: WantedRows) {
  const rows = []
  for (const index of wantedIndexes(transcript, wanted)) {
    const { parts, result } = await transcript.read(index)
    rows.push({ number: index + 1, ...transcript.rows[index], parts, result })
  }
  return { sessionId: wanted.session.id, agentId: wanted.agent.id, rows }
}

export async function transcriptText(
  transcript: Transcript,
  wanted: WantedRows,
  { showsAll }: Selection,
): Promise<string> {
  const { session, agent, range, isErrorsOnly } = wanted
  if (transcript.rows.length === 0) {
    const cause = agent.files.length === 0 ? 'no log of its own was found' : 'only its figures are there, not its logs'
    throw new Error(`${agentLabel(session, agent.id)} has no transcript: ${cause}.`)
  }
  const indexes = wantedIndexes(transcript, wanted)
  const [first, last] = isErrorsOnly ? [0, SHOWN.errors] : [SHOWN.first, SHOWN.last]
  const skipped = showsAll || range ? [] : indexes.slice(first, -last)
  const isWhole = showsAll || (range !== undefined && indexes.length === 1)
  const calls = new Map(agent.toolCalls.map((call) => [call.id, call]))

  const blocks = headBlocks(wanted, transcript.rows)
  const [skipFrom = Number.POSITIVE_INFINITY, skipTo = -1] = [skipped[0], skipped.at(-1)]
  for (const index of indexes) {
    const row = transcript.rows[index]
    if (index === skipFrom) {
      const rows = `--rows ${skipFrom + 1}-${skipTo + 1}`
      blocks.push(`*… ${plural(skipped.length, 'row')} left out: \`${rows}\` or \`--all\` shows them.*`)
    }
    if (!row || (index >= skipFrom && index <= skipTo)) continue
    const { parts, result } = await transcript.read(index)
    const isMessage = ['prompt', 'text', 'answer'].includes(row.kind)
    const limit = isWhole || row.kind === 'error' ? undefined : isMessage ? MESSAGE_LIMIT : DETAIL_LIMIT
    const blocksOf = (parts: Part[], limit: Limit) => parts.flatMap((part) => partBlocks(part, limit, index + 1))
    blocks.push(rowHeading(row, index + 1, calls.get(row.toolUseId ?? ''), session), ...blocksOf(parts, limit))
    // An error is never cut short.
    if (result.length > 0)
      blocks.push(row.isError ? 'Error:' : 'Result:', ...blocksOf(result, row.isError ? undefined : limit))
  }
  if (indexes.length === 0) blocks.push('No row has an error.')
  return `${blocks.join('\n\n')}\n`
}

function headBlocks({ session, agent }: WantedRows, rows: readonly Row[]): string[] {
  const facts = [
    `session ${session.id}`,
    `agent ${agent.id}`,
    dayAndClock(agent.startedAt),
    shortModel(agent.model),
    agent.status,
    costWithEstimate(agent.cost),
    `${plural(rows.length, 'row')}, ${count(rows.filter(({ isError }) => isError).length)} with an error`,
  ]
  const title = `# ${agentLabel(session, agent.id)}${agent.description ? `: ${agent.description}` : ''}`
  return [title, facts.join(' · '), agent.error && `Error: ${agent.error}`].flatMap((text) =>
    text ? printable(text) : [],
  )
}

function rowHeading(row: Row, number: number, call: ToolCall | undefined, { project }: Session): string {
  const facts = [
    [row.kind === 'tool' ? null : row.kind, row.label].filter(Boolean).join(': '),
    call?.target && shortTarget(call.target, project, TARGET_LENGTH),
    row.timestamp && exactClock(row.timestamp),
    row.durationMs !== null && duration(row.durationMs),
    call?.resultTokens && `${call.isEstimate ? '~' : ''}${tokens(call.resultTokens)} tokens`,
    row.isError && row.kind !== 'error' && 'error',
  ]
  return printable(`## ${number}. ${facts.filter(Boolean).join(' · ')}`)
}

function partBlocks(part: Part, limit: Limit, rowNumber: number): string[] {
  if (part.type === 'image') return [`*[an image, ${printable(part.mediaType)}]*`]
  const marked = (mark: string, text: string) => (text ? text.split('\n').map((line) => mark + line) : [])
  const source =
    part.type === 'edit' ? [...marked('- ', part.before), ...marked('+ ', part.after)].join('\n') : part.text
  const whole = printableLines(source).trimEnd()
  const text = limit ? cut(whole, limit) : whole
  const rest = whole.length - text.length
  const note = rest > 0 ? [`*… ${plural(rest, 'more character')}: \`--rows ${rowNumber}\` shows them.*`] : []
  if (text === '') return []
  if (part.type === 'markdown') return [marked('> ', text).join('\n'), ...note]
  if (part.type === 'plain' && part.label && !/[\n`]/.test(text))
    return [`${printable(part.label)}: \`${text}\``, ...note]

  const longestTicks = (text.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 2)
  const fence = '`'.repeat(longestTicks + 1)
  const label = part.type === 'plain' && part.label ? `${printable(part.label)}:\n` : ''
  return [`${label}${fence}${part.type === 'edit' ? 'diff' : ''}\n${text}\n${fence}`, ...note]
}

function cut(text: string, { lines, characters }: NonNullable<Limit>): string {
  // The end must not fall between the halves of one character.
  const start = text.slice(0, characters).replace(/[\ud800-\udbff]$/u, '')
  return start.split('\n', lines).join('\n')
}

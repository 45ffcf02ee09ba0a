/** The end of `--profile`: failures that repeat, the slowest programs and calls, and what skills set off. */

import { count, dollars, duration, plural, workText } from '../../display/index.js'
import type { Profile, ProfilePlace, SkillCost, SlowCall } from '../../model.js'
import { type Cell, columns, hanging, shorten } from './layout.js'
import { atMost, type Selection } from './selection.js'

const SHOWN = { failures: 3, programs: 5, calls: 2, skills: 3 }
const TEXT_LENGTH = 60
const LEAD_LENGTH = 9

export function activityLines({ failures, slowest, skills }: Profile, selection: Selection): string[] {
  const of = slowest.workingMs ? `of ${duration(slowest.workingMs)} at work, ` : ''
  const program = ({ name, durationMs, calls }: Profile['slowest']['programs'][number]) =>
    `${name} ${duration(durationMs)} (${plural(calls, 'run')})`
  const call = (slow: SlowCall) =>
    `${duration(slow.durationMs)} ${cut(slow.target ?? slow.tool, selection)} (${selection.shortId(slow.sessionId)})`
  return [
    ...listed('Time', of, slowest.programs.map(program), SHOWN.programs, selection),
    ...listed('Slowest', '', slowest.calls.map(call), SHOWN.calls, selection),
    ...listed('Skills', '', skills.map(skillText), SHOWN.skills, selection),
    ...failureLines(failures, selection),
  ]
}

function listed(lead: string, start: string, items: string[], limit: number, selection: Selection): string[] {
  const shown = atMost(items, limit, selection)
  const more = shown.length < items.length ? `; ${count(items.length - shown.length)} more` : ''
  return shown.length > 0 ? hanging(lead.padEnd(LEAD_LENGTH), start + shown.join('; ') + more, selection.width) : []
}

function skillText({ skill, uses, carryUsd, work }: SkillCost): string {
  const text = carryUsd > 0 ? `, text ${dollars(carryUsd)}` : ''
  return `${skill} (${plural(uses, 'use')}${text}${work?.requests ? `, set off ${workText(work)}` : ''})`
}

function failureLines(failures: Profile['failures'], selection: Selection): string[] {
  const shown = atMost(failures, SHOWN.failures, selection)
  const example = (place: ProfilePlace | undefined) => (place ? selection.shortId(place.sessionId) : '')
  const cells = shown.map(({ usd, durationMs, calls, sessionIds, places, tool, error }): Cell[] => [
    [dollars(usd || null)],
    [duration(durationMs || null)],
    [count(calls)],
    [count(sessionIds.length)],
    [example(places[0])],
    [cut(`${tool}: ${error}`, selection)],
  ])
  if (cells.length === 0) return []
  const more = shown.length < failures.length ? ` (${count(shown.length)} of ${count(failures.length)})` : ''
  const headings = ['>COST', '>TIME', '>CALLS', '>SESSIONS', 'EXAMPLE', 'ERROR']
  return ['', selection.paint('bold', `Failures that repeat${more}`), ...columns(headings, cells, selection.paint)]
}

function cut(text: string, { showsAll }: Selection): string {
  return showsAll ? text : shorten(text, TEXT_LENGTH)
}

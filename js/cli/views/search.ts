/** `--search`: prints each session's hits as soon as they are found. */

import type { Library } from '../../api.js'
import { agentLabel, plural, projectName } from '../../display/index.js'
import type { SearchHit } from '../../model.js'
import { messageOf } from '../../wasm/bindings.js'
import { print, warn } from '../common/output.js'
import { printable } from '../common/terminal.js'
import { shorten } from './layout.js'
import { dayAndClock, titleText } from './names.js'
import { asText, atMost, leftOut, type Selection } from './selection.js'

const SHOWN = { sessions: 15, hitsEach: 3, hitsOfOne: 40 }
const TITLE_LENGTH = 70

/** False if the reader has left, which ends the search. */
export async function printHits(
  library: Library,
  selection: Selection,
  text: string,
  isJson: boolean,
): Promise<boolean> {
  const unread = selection.summaries.filter(({ hasTranscripts }) => !hasTranscripts).length
  if (unread > 0)
    warn(`warning: ${plural(unread, 'session')} could not be searched: only the figures are there, not the logs.`)
  const found = { sessions: 0, hits: 0, hitsShown: 0 }
  if (isJson && !(await print('{"hits":['))) return false

  for await (const hits of bySession(library.searchAll(text, { sessionIds: selection.sessionIds }))) {
    let output = ''
    if (isJson) output = (found.hits > 0 ? ',' : '') + hits.map((hit) => JSON.stringify(hit)).join()
    else if (selection.showsAll || found.sessions < SHOWN.sessions) {
      const shown = atMost(hits, selection.summaries.length === 1 ? SHOWN.hitsOfOne : SHOWN.hitsEach, selection)
      found.hitsShown += shown.length
      output = asText(sessionLines(shown, hits.length, selection))
    }
    found.sessions += 1
    found.hits += hits.length
    if (output && !(await print(output))) return false
  }

  if (isJson) return print(']}\n')
  const { paint, summaries } = selection
  const searched = plural(summaries.length - unread, 'session')
  if (found.hits === 0) return print(`No hits in ${searched}.\n`)
  return print(
    asText([
      ...leftOut(found.hits - found.hitsShown, 'hit', selection),
      paint('bold', `${plural(found.hits, 'hit')} in ${found.sessions} of ${searched}`),
      paint('dim', 'To read one: --session SESSION --transcript AGENT --rows ROW, with the two in its brackets.'),
    ]),
  )
}

/** A file that could not be searched fails the command, but what was found in the others is still printed whole. */
async function* bySession(hits: AsyncIterable<SearchHit>): AsyncIterable<SearchHit[]> {
  let group: SearchHit[] = []
  try {
    for await (const hit of hits) {
      if (group[0] && group[0].sessionId !== hit.sessionId) {
        yield group
        group = []
      }
      group.push(hit)
    }
  } catch (error) {
    warn(`sidetrace: ${messageOf(error)}`)
    process.exitCode = 1
  }
  if (group.length > 0) yield group
}

function sessionLines(hits: readonly SearchHit[], total: number, { library, paint, shortId }: Selection): string[] {
  const session = library.session(hits[0]?.sessionId ?? '')
  if (!session) return []
  const title = shorten(titleText(session.title), TITLE_LENGTH)
  const facts = [projectName(session.project), plural(total, 'hit')].join('  ')
  const lines = hits.flatMap((hit) => {
    const about = [
      dayAndClock(hit.timestamp),
      agentLabel(session, hit.agentId),
      hit.tool ?? hit.kind,
      `[${hit.agentId} ${hit.rowId}]`,
    ]
    return [
      `  ${paint('dim', printable(about.filter(Boolean).join('  ')))}`,
      `    ${printable(hit.before).trimStart()}${paint('amber', printable(hit.text))}${printable(hit.after).trimEnd()}`,
    ]
  })
  return [
    `${paint('bold', printable(`${shortId(session.id)}  ${title}`))}  ${paint('dim', printable(facts))}`,
    ...lines,
    '',
  ]
}

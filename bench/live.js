/** What following a session costs: the status line on every turn, and the polls of a watched library. */

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { writeFolder } from '../tests/support/folder.js'
import { session } from '../www/demo/transcript.js'
import { CLI, inTurns, median, scratch, show, timed } from './measure.js'

export async function statusLine() {
  const main = session().prompt('Check every shelf')
  for (let count = 0; count < 50; count++) {
    const agent = main.dispatch('reviewer')
    for (let call = 0; call < 100; call++) agent.tool('Read', {}, { result: 'a line of text\n'.repeat(1300) })
    // Half end on a report that the first 8 KB do not hold.
    agent.finish('A finding.\n'.repeat(count % 2 ? 2000 : 20))
  }
  const folder = writeFolder(join(scratch, 'status'), main.files())
  const input = JSON.stringify({ session_id: main.sessionId, transcript_path: join(folder, main.path) })
  const ours = () => {
    const result = timed(process.execPath, [CLI, 'statusline', '--json'], { input })
    assert.equal(result.json().totals.contextTokens, 50 * 110_000)
    return result.time
  }
  const [time, bare] = (await inTurns(21, ours, () => timed(process.execPath, ['-e', '']).time)).map(median)
  const detail = `${Math.round(time)} against ${Math.round(bare)} ms; 2 MB an agent`
  show(
    "`statusline` with 50 agents, over Node's start",
    `${Math.round(time - bare)} ms`,
    '40 ms',
    time - bare <= 40,
    detail,
  )
}

export async function idleWatch(library) {
  const { open } = await import('../dist/node/index.js')
  const watched = await open(library.logs)
  await watched.ready
  watched.watch()
  await setTimeout(3000)
  const [before, began] = [process.cpuUsage(), performance.now()]
  await setTimeout(10_000)
  const { user, system } = process.cpuUsage(before)
  const percent = (user + system) / 10 / (performance.now() - began)
  watched.close()
  show(
    'Watching the library while nothing changes',
    `${percent.toFixed(1)}% of a core`,
    '10%',
    percent <= 10,
    'over 10 s',
  )
}

/** The largest inputs that people have reported. Each must finish with the right totals in under 1 GB. */

import assert from 'node:assert/strict'
import { appendFileSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { writeFolder } from '../tests/support/folder.js'
import { session } from '../www/demo/transcript.js'
import { megabytes, scratch, seconds, show, sidetrace } from './measure.js'

const folder = join(scratch, 'extreme')

/** Lines average 7 KB, like those of the 2.4 GB file with the most lines on record. */
function oneHugeFile() {
  const main = session().prompt('Read everything')
  const result = 'const label = (item) => "name: " + item.name\n'.repeat(265)
  let [bytes, requests] = [0, 0]
  while (bytes < 5e9) {
    for (let call = 0; call < 1000; call++, requests++)
      main.tool('Read', { file_path: `${call}.js` }, { result, grow: 10 })
    const text = `${main.compact().lines.splice(0).join('\n')}\n`
    appendFileSync(join(folder, `${main.sessionId}.jsonl`), text)
    bytes += text.length
  }
  return { requests, agents: 1 }
}

function manyFiles() {
  for (let count = 0; count < 20_000; count++) {
    const main = session({ folder: `project-${count % 100}` }).prompt('Check the shop')
    for (const type of ['reviewer', 'tester']) main.dispatch(type).tool('Read', { file_path: 'a.js' }).finish()
    writeFolder(folder, main.say('Done.').files())
  }
  return { requests: 20_000 * 7, agents: 20_000 * 3 }
}

function manyAgents() {
  const main = session().prompt('Check every shelf')
  for (let count = 0; count < 5000; count++) main.dispatch('reviewer').tool('Read', { file_path: 'a.js' }).finish()
  writeFolder(folder, main.files())
  return { requests: 5000 * 3, agents: 5001 }
}

function deepAgents() {
  const chain = [session().prompt('Pass it on')]
  while (chain.length <= 1000) chain.push(chain.at(-1).dispatch('planner'))
  for (const agent of chain.slice(1).reverse()) agent.finish()
  writeFolder(folder, chain[0].files())
  return { requests: 1000 * 2, agents: 1001 }
}

export function extremes() {
  for (const [name, write] of [
    ['One 5 GB file', oneHugeFile],
    ['100,000 files', manyFiles],
    ['A session of 5,000 agents', manyAgents],
    ['Agents 1,000 deep', deepAgents],
  ]) {
    mkdirSync(folder)
    const expected = write()
    const { json, memory, time } = sidetrace(folder)
    const { usage, sessions } = json()
    assert.deepEqual({ requests: usage.requests, agents: sessions.flatMap((it) => it.agents).length }, expected)
    show(name, megabytes(memory), '1 GB', memory < 1e9, seconds(time))
    rmSync(folder, { recursive: true })
  }
}

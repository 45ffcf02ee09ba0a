/** The largest inputs that people have reported, all invented. Each must give the right totals, or say why it cannot. */

import assert from 'node:assert/strict'
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFolder } from '../tests/support/folder.js'
import { massgenRun } from '../www/demo/massgen-run.js'
import { session } from '../www/demo/transcript.js'
import { megabytes, seconds, show, showTime, sidetrace } from './measure.js'

/** `sized` scales a count for a trial run. */
const inFolder = (measure) => (scale, folder) => {
  mkdirSync(folder)
  try {
    measure(folder, (count) => Math.ceil(count * scale))
  } finally {
    rmSync(folder, { recursive: true })
  }
}

function checked(folder, expected) {
  const result = sidetrace([folder, '--json'])
  const { usage, sessions } = result.json()
  assert.deepEqual({ requests: usage.requests, agents: sessions.flatMap((it) => it.agents).length }, expected)
  return result
}

const withinMemory = (name, write, limit = 1e9) =>
  inFolder((folder, sized) => {
    const { memory, time } = checked(folder, write(folder, sized))
    show(name, megabytes(memory), megabytes(limit), memory < limit, seconds(time))
  })

/** Lines average 7 KB, like those of the 2.4 GB file with the most lines on record. */
function oneHugeFile(folder, sized) {
  const main = session().prompt('Read everything')
  const result = 'const label = (item) => "name: " + item.name\n'.repeat(265)
  let [bytes, requests] = [0, 0]
  while (bytes < sized(5e9)) {
    for (let call = 0; call < 1000; call++, requests++)
      main.tool('Read', { file_path: `${call}.js` }, { result, grow: 10 })
    const text = `${main.compact().lines.splice(0).join('\n')}\n`
    appendFileSync(join(folder, `${main.sessionId}.jsonl`), text)
    bytes += text.length
  }
  return { requests, agents: 1 }
}

function manyFiles(folder, sized) {
  const sessions = sized(20_000)
  for (let count = 0; count < sessions; count++) {
    const main = session({ folder: `project-${count % 100}` }).prompt('Check the shop')
    for (const type of ['reviewer', 'tester']) main.dispatch(type).tool('Read', { file_path: 'a.js' }).finish()
    writeFolder(folder, main.say('Done.').files())
  }
  return { requests: sessions * 7, agents: sessions * 3 }
}

function manyAgents(folder, sized) {
  const [main, agents] = [session().prompt('Check every shelf'), sized(5000)]
  for (let count = 0; count < agents; count++) main.dispatch('reviewer').tool('Read', { file_path: 'a.js' }).finish()
  writeFolder(folder, main.files())
  return { requests: agents * 3, agents: agents + 1 }
}

function deepAgents(folder, sized) {
  const [chain, depth] = [[session().prompt('Pass it on')], sized(1000)]
  while (chain.length <= depth) chain.push(chain.at(-1).dispatch('planner'))
  for (const agent of chain.slice(1).reverse()) agent.finish()
  writeFolder(folder, chain[0].files())
  return { requests: depth * 2, agents: depth + 1 }
}

/** The list must change nothing, so the totals are those of the same run without it. */
function flatList(folder, sized) {
  const files = massgenRun()
  const { usage, sessions } = sidetrace([writeFolder(folder, files), '--json']).json()
  const path = join(
    folder,
    Object.keys(files).find((name) => name.endsWith('status.json')),
  )
  writeFileSync(path, readFileSync(path, 'utf8').replace('{', `{"list":[${'0,'.repeat(sized(1e7))}0],`))
  return { requests: usage.requests, agents: sessions[0].agents.length }
}

function forks(folder, sized) {
  const original = session().prompt('Read everything')
  for (let call = 0; call < 500; call++) original.tool('Read', { file_path: `${call}.js` }, { grow: 10 })
  const history = original.files()[original.path]
  writeFolder(folder, original.files())
  let count = 0
  const [small, large] = [sized(200), 10 * sized(200)].map((wanted) => {
    for (; count < wanted; count++) {
      const fork = session({ startedAt: '2026-12-02T09:00:00Z' }).prompt('Go on').say('Done.')
      writeFileSync(
        join(folder, fork.path),
        history.replaceAll(original.sessionId, fork.sessionId) + fork.files()[fork.path],
      )
    }
    return checked(folder, { requests: 500 + count, agents: 1 + count }).time
  })
  showTime('2,000 forks of a history of 500 calls, against 200', large, small, 12)
}

/** One session, with a thousand calls to a response. Gives the number of responses. */
function writeCalls(folder, calls) {
  const main = session().prompt('Call everything')
  let requests = 0
  for (; requests * 1000 < calls; requests++) {
    const ids = Array.from({ length: 1000 }, (_, at) => `toolu_${requests}_${at}`)
    const content = ids.map((id) => ({ type: 'tool_use', id, name: 'Read', input: { file_path: `src/${id}.js` } }))
    const message = {
      id: `msg_${requests}`,
      model: main.model,
      content,
      usage: { input_tokens: 1000, output_tokens: 10 },
    }
    main
      .record({ type: 'assistant', message })
      .prompt(ids.map((id) => ({ type: 'tool_result', tool_use_id: id, content: 'ok' })))
    appendFileSync(join(folder, `${main.sessionId}.jsonl`), `${main.lines.splice(0).join('\n')}\n`)
  }
  return requests
}

function showEnding(name, { status, stderr, time, memory }, check) {
  if (status === 0) check()
  const isClear =
    status === 0 || (status === 1 && /more memory than WebAssembly|more text than JavaScript/.test(stderr))
  const result = status === 0 ? 'right totals' : isClear ? '`too-large`' : stderr.trim().split('\n')[0]
  show(name, result, 'totals or `too-large`', isClear, `${seconds(time)}, ${megabytes(memory)}`)
}

function tooManyCalls(folder, sized) {
  const requests = writeCalls(folder, sized(7e6))
  const result = sidetrace([folder, '--list', '--json'], { mayFail: true })
  showEnding('A session of 7 million tool calls', result, () => assert.equal(result.json().usage.requests, requests))
}

function hugeExport(folder, sized) {
  const requests = writeCalls(folder, sized(4e6))
  const path = join(folder, 'agents.csv')
  showEnding('The CSV export of 4 million', sidetrace([folder, '--agents-csv', path], { mayFail: true }), () =>
    assert.ok(
      readFileSync(path, 'utf8')
        .split(/[,\r\n]/)
        .includes(String(requests * 10)),
      'no output tokens in the CSV',
    ),
  )
}

/** As Claude Code 1.0 logged them: all in main's file. */
function inlineAgents(folder, sized) {
  const [main, agents] = [session().prompt('Check every shelf'), sized(3000)]
  for (let count = 0; count < agents; count++) {
    const agent = main.dispatch('reviewer', { links: ['result'] }).say(`The throttle of shelf ${count} is fine.`)
    main.lines.push(...agent.lines)
  }
  writeFileSync(join(folder, `${main.sessionId}.jsonl`), main.files()[main.path])
  const load = checked(folder, { requests: 2 * agents, agents: agents + 1 }).time
  const { json, time } = sidetrace([folder, '--search', 'throttle', '--json'])
  assert.equal(json().hits.length, agents)
  showTime('`--search` of 3,000 agents in one file, against `--json`', time, load, 2)
}

export const EXTREMES = {
  'huge-file': withinMemory('One 5 GB file', oneHugeFile),
  'many-files': withinMemory('100,000 files', manyFiles),
  'many-agents': withinMemory('A session of 5,000 agents', manyAgents),
  'deep-agents': withinMemory('Agents 1,000 deep', deepAgents),
  'flat-list': withinMemory("A 20 MB flat list in MassGen's status.json", flatList, 300e6),
  forks: inFolder(forks),
  'inline-agents': inFolder(inlineAgents),
  'many-calls': inFolder(tooManyCalls),
  'huge-export': inFolder(hugeExport),
}

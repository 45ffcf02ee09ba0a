import assert from 'node:assert/strict'
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { open, parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'

const FIXTURE = fileURLToPath(new URL('../fixtures/massgen/.massgen', import.meta.url))
const KEY = 'FAKE-KEY-planted-in-fixture'
const LOG = 'massgen_logs/log_20260301_100000_000100'
const ATTEMPT = `${LOG}/turn_1/attempt_1`
const SUBAGENTS = 'subagent_logs/sa_5e6f7a8b/subagents'
const FLOUR_LIVE = 'workspaces/workspace_a_0a1b2c3d/subagents/flour/workspace/.massgen/massgen_logs'
const FLOUR_ATTEMPT = `${FLOUR_LIVE}/log_20260301_100012_000200/turn_1/attempt_1`

/** A scratch copy of the fixture, as a function from a path inside it to a real one. */
function copyOfRun(t) {
  const project = mkdtempSync(join(tmpdir(), 'sidetrace-massgen-'))
  t.after(() => rmSync(project, { recursive: true }))
  cpSync(FIXTURE, join(project, '.massgen'), { recursive: true })
  return (path = '') => join(project, '.massgen', path)
}

async function openRun(t, path) {
  const library = await open(path)
  t.after(() => library.close())
  await library.ready
  return library
}

/** The agent at a path of names below `main`. */
function agentAt(session, ...names) {
  const child = (parent, name) => session.agents.find((agent) => agent.parentId === parent?.id && agent.name === name)
  return names.reduce(child, session.agents[0])
}

function withoutFiles(sessions) {
  return sessions.map((session) => ({ ...session, agents: session.agents.map((agent) => ({ ...agent, files: [] })) }))
}

test('absolute, dangling and looping symlinks change nothing', async (t) => {
  const at = copyOfRun(t)
  cpSync(at(`${SUBAGENTS}/flour/full_logs`), at(FLOUR_ATTEMPT), { recursive: true })
  const plain = await parse(at())
  assert.equal(plain.usage.inputTokens + plain.usage.cacheReadInputTokens, 145_000)

  symlinkSync(at(SUBAGENTS), at(`${ATTEMPT}/subagents`))
  symlinkSync(at(FLOUR_LIVE), at(`${SUBAGENTS}/flour/live_logs`))
  symlinkSync(at('workspaces/removed'), at(`${SUBAGENTS}/ovens/live_logs`))
  symlinkSync(at(), at(`${SUBAGENTS}/flour/workspace`))
  symlinkSync(at(`${SUBAGENTS}/ovens/workspace`), at(`${SUBAGENTS}/ovens/workspace`))
  assert.deepEqual(await parse(at()), plain)

  rmSync(at(`${SUBAGENTS}/flour/workspace`))
  const fromLog = await parse(at(LOG))
  assert.deepEqual(withoutFiles(fromLog.sessions), withoutFiles(plain.sessions))
  assert.deepEqual(fromLog.diagnostics, [])
})

test('every run of a project is whole once the library is ready', async (t) => {
  const at = copyOfRun(t)
  const files = readdirSync(at(), { recursive: true }).filter((path) => statSync(at(path)).isFile())
  for (let run = 10; run < 50; run++) {
    const rename = (text) => text.replace(/_000([123])00|5e6f7a8b|0a1b2c3d/g, (name) => `${name.slice(0, -2)}${run}`)
    writeFolder(at(), Object.fromEntries(files.map((path) => [rename(path), rename(readFileSync(at(path), 'utf8'))])))
  }
  const { sessions } = await openRun(t, at())
  assert.deepEqual(
    sessions.map(({ agents, usage }) => [agents.length, usage.outputTokens, agents.some((agent) => agent.isPartial)]),
    Array(41).fill([7, 1850, false]),
  )
})

test('a subagent that was saved by itself without text counts once beside its run', async (t) => {
  const subagent = await openRun(t, join(FIXTURE, SUBAGENTS, 'flour'))
  assert.ok(subagent.totals().usage.outputTokens > 0)
  const saved = new File([subagent.export('json', { includeText: false })], 'flour.json')
  assert.deepEqual((await parse([FIXTURE, saved])).usage, (await parse(FIXTURE)).usage)
})

test('the key in the configuration reaches no export, transcript or search', async (t) => {
  assert.ok(readFileSync(join(FIXTURE, ATTEMPT, 'execution_metadata.yaml'), 'utf8').includes(KEY))
  const library = await openRun(t, FIXTURE)
  for (const format of ['json', 'html', 'agents-csv', 'skills-csv', 'trace']) {
    const text = library.export(format, { includeText: true })
    assert.ok(text.length > 100 && !text.includes(KEY), format)
  }
  const [session] = library.sessions
  for await (const hit of library.search(session.id, KEY)) assert.fail(hit.agentId)
})

test('a report without text names no agent, task or project', async (t) => {
  const text = (await openRun(t, FIXTURE)).export('json', { includeText: false })
  assert.match(text, /gpt-4o-mini/)
  assert.doesNotMatch(text, /agent_a|flour|ovens|sourdough|bakery/i)
})

test("a peer's transcript has its own events, with fragments joined and results judged", async (t) => {
  const library = await openRun(t, FIXTURE)
  const [session] = library.sessions
  const a = await library.transcript(session.id, agentAt(session, 'agent_a').id)
  assert.deepEqual(
    a.rows.map((row) => row.kind),
    ['event', 'thinking', 'text', 'tool', 'answer', 'vote', 'event', 'answer'],
  )
  assert.equal(a.rows[2].timestamp, '2026-03-01T09:00:05.000Z')
  assert.deepEqual((await a.read(2)).parts, [{ type: 'markdown', text: 'I will split the research in two.' }])
  assert.equal(a.indexOf(agentAt(session, 'agent_a', 'flour').runs[0].toolUseId), 3)

  const b = await library.transcript(session.id, agentAt(session, 'agent_b').id)
  const missing = b.indexOf('call_b2')
  assert.deepEqual([b.rows[missing].preview, b.rows[missing].isError], ['notes.md', true])
  assert.match((await b.read(missing)).result[0].text, /^ENOENT/)
})

test("the run's transcript says who voted for whom", async (t) => {
  const library = await openRun(t, FIXTURE)
  const { rows } = await library.transcript(library.sessions[0].id, 'main')
  assert.deepEqual(
    rows.filter((row) => row.kind === 'vote').map((row) => [row.label, row.preview]),
    [
      ['agent_b votes for agent_a', 'It explains the choice of flour.'],
      ['agent_a votes for agent_a', 'It covers every step.'],
    ],
  )
})

test('every call, mark, skill and result finds its row, even where call ids repeat', async (t) => {
  const at = copyOfRun(t)
  const events = readFileSync(at(`${ATTEMPT}/events.jsonl`), 'utf8').replaceAll('call_b2', 'call_b1')
  writeFileSync(at(`${ATTEMPT}/events.jsonl`), events)
  mkdirSync(at(`${LOG}/turn_1/attempt_2`))
  writeFileSync(at(`${LOG}/turn_1/attempt_2/events.jsonl`), events.replaceAll('T10:', 'T11:'))
  const library = await openRun(t, at())
  const [session] = library.sessions
  assert.equal(agentAt(session, 'agent_b').toolCalls.length, 4)
  for (const agent of session.agents) {
    const transcript = await library.transcript(session.id, agent.id)
    const rowAt = (id) => transcript.rows[transcript.indexOf(id)]
    for (const call of agent.toolCalls) {
      assert.deepEqual([rowAt(call.id).timestamp, rowAt(call.id).isError], [call.startedAt, call.isError])
    }
    for (const { rowId } of [...agent.marks, ...(agent.skills ?? []), agent.result ?? {}]) {
      assert.ok(!rowId || rowAt(rowId), `${agent.name} ${rowId}`)
    }
    for (const index of transcript.rows.keys()) assert.ok((await transcript.read(index)).raw.length > 0)
  }
})

test('a growing run is followed, and ends equal to a fresh parse', async (t) => {
  const at = copyOfRun(t)
  const split = (path, marker) => {
    const text = readFileSync(at(path), 'utf8')
    writeFileSync(at(path), text.slice(0, text.indexOf(marker)))
    return text.slice(text.indexOf(marker))
  }
  const held = join(dirname(at()), 'held')
  cpSync(at(`${SUBAGENTS}/flour/full_logs`), at(FLOUR_ATTEMPT), { recursive: true })
  renameSync(at('subagent_logs'), held)
  renameSync(at(`${ATTEMPT}/status.json`), join(held, 'status.json'))
  const restOfRun = split(`${ATTEMPT}/events.jsonl`, 'A plain loaf')
  const restOfFlour = split(`${FLOUR_ATTEMPT}/events.jsonl`, 'Protein decides')

  const library = await openRun(t, at())
  const flourPeer = () => agentAt(library.sessions[0], 'agent_a', 'flour', 'agent_a')
  const until = (isReached) =>
    new Promise((resolve) => {
      const stop = library.subscribe(() => isReached() && resolve(stop()))
    })
  t.after(library.watch())
  assert.deepEqual([flourPeer().status, flourPeer().isLive], ['unfinished', false])

  appendFileSync(at(`${FLOUR_ATTEMPT}/events.jsonl`), restOfFlour)
  await until(() => flourPeer().isLive)

  renameSync(join(held, 'status.json'), at(`${ATTEMPT}/status.json`))
  renameSync(held, at('subagent_logs'))
  appendFileSync(at(`${ATTEMPT}/events.jsonl`), restOfRun)
  const fresh = await parse(at())
  await until(() => library.report().lines.read === fresh.lines.read && library.sessions[0].cost.usd === fresh.cost.usd)
  assert.deepEqual(library.report(), fresh)
  assert.equal(flourPeer().status, 'completed')
})

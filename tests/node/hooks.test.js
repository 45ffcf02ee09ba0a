import assert from 'node:assert/strict'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse, readContext } from 'sidetrace'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { agentOf, cli, inRoot, projects, scratch, startCli } from '../support/node.js'

/** A session on disk, with the commands that Claude Code would run for it. */
function setUp(t, main) {
  const [folder, state] = [projects(t, main), join(scratch(t), 'state')]
  const env = { SIDETRACE_STATE_DIR: state, NO_COLOR: '1' }
  const base = { session_id: main.sessionId, transcript_path: join(folder, main.path) }
  const run = (args, fields, more) => {
    const result = cli(args, { input: JSON.stringify({ ...base, ...fields }), env: { ...env, ...more } })
    assert.deepEqual([result.status, result.stderr], [0, ''])
    return result.stdout
  }
  const stop = (agent, fields) => {
    const about = {
      agent_id: agent.id,
      agent_type: agent.meta.agentType,
      agent_transcript_path: join(folder, agent.path),
    }
    return run(['hook'], { hook_event_name: 'SubagentStop', ...about, ...fields })
  }
  return { folder, state, env, base, run, stop, status: (fields) => JSON.parse(run(['statusline', '--json'], fields)) }
}

const windowOf = (size, tokens) => ({
  context_window: { context_window_size: size, current_usage: { input_tokens: tokens } },
})
const summary = ({ type, status, contextTokens, percent, tier, windowSource }) => [
  type,
  status,
  contextTokens,
  percent,
  tier,
  windowSource,
]

test('the tail reader goes back until it has a whole usage record', async (t) => {
  const main = session().prompt('Go').say('x'.repeat(30_000), { grow: 150_000 })
  const read = () => readContext(join(projects(t, main), main.path))
  assert.deepEqual(await read(), { tokens: 150_000, model: 'claude-opus-4-6', timestamp: '2026-12-01T09:00:03.000Z' })
  main.tool('Read', {}, { result: `{"type":"assistant","message":{"usage":{"input_tokens":1}}}\n`.repeat(50_000) })
  main.dispatch('builder', { links: ['progress'] }).tool('Read')
  assert.equal((await read()).tokens, 152_000)
  main.apiError().line('{"type":"assistant","message":{"usage":{"input_tokens":5')
  assert.equal((await read()).tokens, 152_000)
  main.compact({ postTokens: 9000 })
  assert.equal((await readContext(new Blob([main.lines.join('\n')]))).tokens, 9000)
  assert.equal(await readContext(new Blob([session().prompt('Go').lines[0]])), null)
})

test('the status line works without the hook', (t) => {
  const main = session().prompt('Go')
  main.dispatch('reviewer').finish('x'.repeat(20_000), { grow: 150_000 })
  main.dispatch('builder').tool('Read', {}, { grow: 180_000 })
  main.dispatch('tester').tool('Read').fail()
  main.helper('Summarise', { id: 'acompact-1' }).say('In short.')
  const { run, status, base } = setUp(t, main)
  const input = { ...windowOf(1_000_000, 720_000), unknown: { kept: [1] } }
  const line = 'ctx 72% warning | 1 running, 2 done (1 failed) | builder ~90% (~ assumed window)\n'
  assert.equal(run(['statusline'], input), line)
  assert.ok(run(['statusline'], input, { NO_COLOR: '' }).includes('\x1b[31m~90%'))

  const { main: gauge, agents, counts, totals, session: echoed } = status(input)
  assert.deepEqual([gauge.windowTokens, gauge.percent, gauge.tier], [1_000_000, 72, 'warning'])
  assert.deepEqual(agents.map(summary), [
    ['builder', 'unfinished', 180_000, 90, 'emergency', 'model-table'],
    ['reviewer', 'completed', 150_000, 75, 'warning', 'model-table'],
    ['tester', 'failed', 10_000, 5, 'nominal', 'model-table'],
  ])
  assert.deepEqual([counts, totals], [{ total: 3, running: 1, done: 2, failed: 1 }, { contextTokens: 340_000 }])
  assert.deepEqual(echoed, { ...base, ...input })
})

test("main's window comes only from the payload", (t) => {
  const main = session().prompt('Go')
  main.dispatch('odd', { model: 'house-model' }).finish()
  const { run, status } = setUp(t, main)
  assert.equal(run(['statusline'], windowOf(undefined, 50_000)), 'ctx 50k | 0 running, 1 done | odd 10k\n')
  const early = { context_window: { context_window_size: 40_000, used_percentage: 56, current_usage: null } }
  assert.match(run(['statusline'], early), /^ctx 56% low/)
  assert.deepEqual(summary(status(early).agents[0]), ['odd', 'completed', 10_000, 25, 'nominal', 'main-agent'])
})

test('the hook adds the window and the stop, but the transcript has the last word', async (t) => {
  const main = session().prompt('Go')
  const [quiet, failed, missing] = ['quiet', 'failed', 'missing'].map((type) => main.dispatch(type).tool('Read'))
  failed.apiError()
  const { stop, status, folder, state } = setUp(t, main)
  rmSync(join(folder, missing.path))
  const secret = { last_assistant_message: 'SECRET', background_tasks: [{ description: 'SECRET' }], cwd: '/SECRET' }
  assert.equal(
    stop(quiet, { model: 'claude-sonnet-4-6', context_window: { context_window_size: 12_500 }, ...secret }),
    '',
  )
  for (const agent of [failed, missing]) stop(agent)
  stop({ id: 'acompaction', meta: { agentType: '' }, path: 'none.jsonl' })
  stop({ ...quiet, path: quiet.path, id: 'aforeign' }, { session_id: 'another' })

  assert.deepEqual(status().agents.map(summary), [
    ['quiet', 'completed', 10_000, 80, 'critical', 'hook'],
    ['failed', 'failed', 10_000, 5, 'nominal', 'model-table'],
  ])
  assert.doesNotMatch(readFileSync(join(state, `session-${main.sessionId}.jsonl`), 'utf8'), /SECRET/)
  const { sessions, diagnostics } = await parse([folder, state])
  const { status: parsed, context } = agentOf(sessions[0], 'quiet')
  assert.deepEqual(
    [sessions.length, sessions[0].agents.length, parsed, context.windowSource],
    [1, 4, 'completed', 'hook'],
  )
  assert.deepEqual(
    diagnostics.map(({ kind }) => kind),
    ['missing-transcript'],
  )
})

test('state that version 1 wrote is still read', (t) => {
  const main = session({ id: 's1' }).prompt('Go')
  main.dispatch('reviewer', { id: 'a1', links: [] }).tool('Read')
  const env = { SIDETRACE_STATE_DIR: inRoot('tests/fixtures/saved/hook-state-v1') }
  const { agents } = JSON.parse(setUp(t, main).run(['statusline', '--json'], {}, env))
  assert.deepEqual(agents.map(summary), [['reviewer', 'completed', 10_000, 20, 'nominal', 'hook']])
})

test('twenty hooks at once lose nothing', async (t) => {
  const { env, base, state } = setUp(t, session())
  const hooks = Array.from({ length: 20 }, () => startCli(t, ['hook'], { env }))
  for (const [at, hook] of hooks.entries())
    hook.stdin.end(JSON.stringify({ ...base, hook_event_name: 'SubagentStart', agent_id: `a${at}` }))
  await Promise.all(hooks.map((hook) => once(hook, 'exit')))
  const lines = readFileSync(join(state, readdirSync(state)[0]), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
  assert.deepEqual([new Set(lines.map((line) => line.agent_id)).size, lines[0].schemaVersion], [20, 1])
})

test('ids never become paths, and only old state is pruned', (t) => {
  const { run, state } = setUp(t, session())
  writeFolder(state, { 'session-old.jsonl': '', 'session-new.jsonl': '', 'notes.txt': '' })
  for (const name of ['session-old.jsonl', 'notes.txt']) utimesSync(join(state, name), 1e9, 1e9)
  run(['hook'], { hook_event_name: 'SubagentStart', session_id: '../../escape', agent_id: '../up' })
  assert.match(readdirSync(state).sort().join(' '), /^notes.txt session-new.jsonl session_[0-9a-f]{16}.jsonl$/)
  assert.deepEqual(readdirSync(join(state, '..')), ['state'])
})

test('the last 5% before automatic compaction is an emergency in the line too', (t) => {
  const { run } = setUp(t, session().prompt('Go'))
  assert.equal(run(['statusline'], windowOf(200_000, 156_000)), 'ctx 78% warning\n')
  assert.equal(run(['statusline'], windowOf(200_000, 160_000)), 'ctx 80% emergency\n')
  assert.equal(run(['statusline'], windowOf(1_000_000, 850_000)), 'ctx 85% critical\n')
  const early = { context_window: { context_window_size: 200_000, used_percentage: 81 } }
  assert.equal(run(['statusline'], early), 'ctx 81% emergency\n')
})

test("a tool's hooks give a running agent's window, and are recorded only when it is new", async (t) => {
  const main = session().prompt('Go')
  const builder = main.dispatch('builder').tool('Read', {}, { grow: 180_000 })
  const { run, status, state, folder } = setUp(t, main)
  const call = (hook_event_name, size, agent_id) =>
    run(['hook'], { hook_event_name, agent_id, ...windowOf(size), tool_input: { command: 'SECRET' } })
  const lines = () =>
    readFileSync(join(state, readdirSync(state)[0]), 'utf8')
      .trim()
      .split('\n')
  call('PreToolUse', 500_000, undefined)
  for (const event of ['PreToolUse', 'PostToolUse', 'PreToolUse']) assert.equal(call(event, 1_000_000, builder.id), '')
  call('PostToolUse', undefined, builder.id)
  assert.deepEqual([lines().length, lines()[0].includes('SECRET')], [1, false])
  assert.deepEqual(status().agents.map(summary), [['builder', 'unfinished', 180_000, 18, 'nominal', 'hook']])
  assert.equal(agentOf((await parse([folder, state])).sessions[0], 'builder').context.windowTokens, 1_000_000)
  call('PostToolUse', 400_000, builder.id)
  assert.deepEqual([lines().length, status().agents[0].percent], [2, 45])
})

test('both commands answer while stdin stays open, also if the value comes in parts', async (t) => {
  const { env, base } = setUp(t, session().prompt('Go').say('Done.', { grow: 190_000 }))
  const payload = { ...base, hook_event_name: 'Stop', ...windowOf(200_000, 190_000), text: 'é}'.repeat(100_000) }
  const bytes = Buffer.from(JSON.stringify(payload))
  for (const [args, answer] of [
    [['statusline'], /^ctx 95% emergency\n$/],
    [['hook', '--gate'], /"decision":"block"/],
  ]) {
    const child = startCli(t, args, { env })
    await new Promise((resolve) => child.stdin.write(bytes.subarray(0, -1), resolve))
    child.stdin.write(bytes.subarray(-1))
    assert.deepEqual(await once(child, 'close'), [0, null])
    assert.match(child.output, answer)
  }
})

test('the gate blocks only a first Stop at the emergency tier', (t) => {
  const gate = (tokens, fields, args = ['--gate']) => {
    const { run } = setUp(t, session().prompt('Go').say('Done.', { grow: tokens }))
    return run(['hook', ...args], { hook_event_name: 'Stop', stop_hook_active: false, ...fields })
  }
  const { decision, reason } = JSON.parse(gate(176_000))
  assert.equal(decision, 'block')
  assert.match(reason, /88% full \(176000 of an assumed 200000 tokens\)/)
  assert.match(gate(90_000, { context_window: { context_window_size: 100_000 } }), /90% full \(90000 of 100000/)
  assert.match(gate(157_000), /78% full/)
  assert.equal(gate(156_999), '')
  const settings = join(writeFolder(scratch(t), { 'a.json': '{ "compactionReserveTokens": 0 }' }), 'a.json')
  assert.equal(gate(175_999, {}, ['--gate', '--settings', settings]), '')
  assert.equal(gate(190_000, { stop_hook_active: true }), '')
  assert.equal(gate(190_000, { context_window: { context_window_size: 1_000_000 } }), '')
  assert.equal(gate(190_000, { hook_event_name: 'SubagentStop' }), '')
  assert.equal(gate(190_000, { transcript_path: '/no/such/file.jsonl' }), '')
  assert.equal(gate(190_000, {}, []), '')
})

test('both commands fail open', (t) => {
  const main = session().prompt('Go')
  const [good, corrupt] = ['good', 'corrupt'].map((type) => main.dispatch(type).tool('Read'))
  const { env, state, folder, stop, status, base } = setUp(t, main)
  writeFileSync(join(folder, corrupt.path), Buffer.alloc(20_000, 0xfe))
  mkdirSync(state)
  appendFileSync(join(state, `session-${main.sessionId}.jsonl`), '\0\0{"schemaVersion":1,"hook_ev')
  stop(good)
  assert.deepEqual(
    status().agents.map(({ type, status }) => [type, status]),
    [['good', 'completed']],
  )

  for (const input of ['', 'not json', '[]', 'null', '{"session_id":5,"transcript_path":{},"context_window":"x"}']) {
    const [hook, line, json] = [['hook', '--gate'], ['statusline'], ['statusline', '--json']].map((args) =>
      cli(args, { input, env }),
    )
    assert.deepEqual([hook.status, hook.stdout, line.status, line.stdout], [0, '', 0, 'ctx -\n'])
    assert.deepEqual(JSON.parse(json.stdout).agents, [])
  }
  const input = JSON.stringify({ ...base, hook_event_name: 'SubagentStart', agent_id: 'a1' })
  assert.equal(cli(['hook'], { input, env: { SIDETRACE_STATE_DIR: join(folder, main.path) } }).status, 0)
  assert.equal(cli(['hook', '--mistyped'], { input, env }).status, 0)
})

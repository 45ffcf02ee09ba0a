/** A question about a few sessions reads few logs, and has the answer that reading them all gives. */

import assert from 'node:assert/strict'
import { readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { cli, forkOf, projects, randomFrom, SEEDS, scratch, shopSession } from '../support/node.js'
import { codexFiles, geminiFiles } from '../support/programs.js'

const DAY_MS = 86_400_000
const FIRST_DAY = Date.parse('2026-11-20T00:00:00Z')
const onDay = (day) => new Date(FIRST_DAY + day * DAY_MS).toISOString()

/** Sessions over three weeks, with forks, resumes after days, agents that outlast main, and shared windows. */
function inventLibrary(below) {
  const pick = (items) => items[below(items.length)]
  const start = () =>
    session({
      startedAt: onDay(below(2100) / 100),
      cwd: pick(['/work/a', '/work/b', '/work/c']),
      model: pick(['claude-opus-4-6', 'claude-opus-4-6', 'claude-sonnet-4-6']),
    })
  const mains = [start().prompt('Go').say('Going.')]
  const steps = [
    () => mains.push(start().prompt('Go').say('Going.')),
    () =>
      mains.push(
        start()
          .prompt('Go')
          .tool('Read', { file_path: 'cart.js' }, { result: 'text\n'.repeat(9000) }),
      ),
    (main) => mains.push(forkOf(main.wait(below(3) * 86_400))),
    (main) =>
      main
        .wait(below(5) * 86_400)
        .prompt('Back again')
        .say('Welcome.'),
    (main) =>
      main
        .dispatch('reviewer')
        .wait(below(3) * 86_400)
        .say('Still looking.'),
    (main) => main.say('Full.', { grow: 150_000 }).compact(),
    (main) => main.line('{"type":"user","mess'),
  ]
  for (let step = 0; step < 40; step++) pick(steps)(pick(mains))
  const ofClaude = Object.entries(filesOf(...mains)).map(([path, text]) => [`.claude/projects/${path}`, text])
  const others = [0, 3000, 60_000].flatMap((second) => Object.entries(codexFiles(second)))
  return { mains, files: { ...Object.fromEntries([...ofClaude, ...others]), ...geminiFiles() } }
}

function answer(args) {
  const { status, stdout, stderr } = cli(args)
  return { status, stderr, report: stdout && JSON.parse(stdout) }
}

for (const seed of SEEDS) {
  test(`the answer is that of reading everything, whatever the files' times (seed ${seed})`, (t) => {
    const below = randomFrom(seed)
    const { mains, files } = inventLibrary(below)
    const logs = writeFolder(join(scratch(t), 'home'), files)
    for (const path of Object.keys(files)) {
      const time = new Date(FIRST_DAY + (below(200) - 100) * DAY_MS)
      if (below(3) > 0) utimesSync(join(logs, path), time, time)
    }
    const day = below(21)
    const questions = [
      ['--last', '1'],
      ['--last', String(2 + below(5))],
      ['--since', onDay(day)],
      ['--since', onDay(day), '--until', onDay(day + 2)],
      ['--session', mains[below(mains.length)].sessionId],
      ['--session', '01a20000-0bb8'],
      ['--project', '/work/b'],
      ['--project', '/work/a', '--last', '1'],
    ]
    // A kept library has to read every log.
    const keep = scratch(t)
    for (const flags of questions) {
      for (const view of [['--json'], ['--list', '--json']]) {
        const args = [logs, ...flags, ...view]
        assert.deepEqual(answer(args), answer([...args, '--keep', keep]), args.join(' '))
      }
    }
  })
}

/**
 * Whether `--last 1` reads an old log, in which only that would show the newest record. `others` are more sessions, and
 * `filesBeside` gives more files for the old one.
 */
function isRead(t, options, { others = [], filesBeside = () => ({}) } = {}) {
  const old = shopSession(options)
  for (let call = 0; call < 40; call++) old.tool('Read', {}, { result: 'text\n'.repeat(1000) })
  const latest = shopSession({ startedAt: onDay(9), cwd: '/work/new' })
  const logs = writeFolder(projects(t, old, latest, ...others), filesBeside(old))
  const lines = readFileSync(join(logs, old.path), 'utf8').split('\n')
  const middle = lines.length >> 1
  lines[middle] = lines[middle].replace(/"timestamp":"[^"]+"/, `"timestamp":"${onDay(20)}"`)
  writeFileSync(join(logs, old.path), lines.join('\n'))
  utimesSync(join(logs, old.path), 1.7e9, 1.7e9)

  const ids = (...flags) => answer([logs, '--list', '--json', ...flags]).report.summaries.map(({ id }) => id)
  assert.deepEqual(ids(), [old.sessionId, latest.sessionId, ...others.map(({ sessionId }) => sessionId)])
  const last = ids('--last', '1')
  const isOld = last[0] === old.sessionId
  assert.deepEqual(last, [(isOld ? old : latest).sessionId])
  return isOld
}

test('a log that cannot hold a wanted session is not read', (t) => {
  assert.equal(isRead(t, { startedAt: onDay(0), cwd: '/work/old' }), false)
})

test("nor is one with a workflow's journal, whose records have no time", (t) => {
  const journal = ({ path }) => ({
    [path.replace('.jsonl', '/subagents/workflows/wf_1/journal.jsonl')]: '{"type":"started","agentId":"a1"}\n',
  })
  assert.equal(isRead(t, { startedAt: onDay(0), cwd: '/work/old' }, { filesBeside: journal }), false)
})

test("one that may hold the original of a neighbour's compaction is read, unless that was another model's", (t) => {
  const isReadBeside = (model) => {
    const neighbour = session({ startedAt: onDay(7), cwd: '/work/new', model }).prompt('Go')
    neighbour.say('Full.', { grow: 150_000 }).compact()
    return isRead(t, { startedAt: onDay(7), cwd: '/work/old' }, { others: [neighbour] })
  }
  assert.deepEqual(['claude-opus-4-6', 'claude-opus-4-7'].map(isReadBeside), [true, false])
})

const skip = process.env.SIDETRACE_ENGINE !== 'native' && 'only the addon searches them first'

test('one of the same week and project is not read if it has no compaction', { skip }, (t) => {
  assert.equal(isRead(t, { startedAt: onDay(7), cwd: '/work/new' }), false)
})

const textOf = (lines) => `${lines.join('\n')}\n`
const WAYS_TO_LOG = {
  'as usual': ({ path, lines }) => ({ [path]: textOf(lines) }),
  'with a needless escape': ({ path, lines }) => ({ [path]: textOf(lines).replace('preTokens', 'pre\\u0054okens') }),
  'in another file than its requests': ({ path, lines }) => ({
    [path]: textOf(lines.slice(0, -2)),
    [`copy/${path}`]: textOf(lines.slice(-2)),
  }),
}

for (const [way, filesFor] of Object.entries(WAYS_TO_LOG)) {
  test(`a neighbour's compaction gives the last session its window, when it is logged ${way}`, (t) => {
    const neighbour = session({ startedAt: onDay(7) }).prompt('Go')
    for (let call = 0; call < 30; call++) neighbour.tool('Read', {}, { result: 'text\n'.repeat(1000), grow: 5500 })
    neighbour.wait(7200).compact()
    const latest = session({ startedAt: onDay(9) })
    const files = { ...filesFor(neighbour), ...latest.prompt('Go').say('Done.').files() }
    const { sessions } = answer([writeFolder(join(scratch(t), 'projects'), files), '--last', '1', '--json']).report
    assert.deepEqual(
      sessions.map(({ id, agents }) => [id, agents[0].context.windowSource]),
      [[latest.sessionId, 'shared-compaction']],
    )
  })
}

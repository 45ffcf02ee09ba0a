import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs, {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { findKept, forgetKept, open, parse } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import {
  forkOf,
  inRoot,
  opened,
  projects,
  randomFrom,
  replace,
  SEEDS,
  scratch,
  shopSession,
  until,
} from '../support/node.js'

const unmarked = (report) => ({ ...report, sessions: report.sessions.map((it) => ({ ...it, isKeptOnly: false })) })
const figures = ({ usage, cost, sessions }) => ({
  usage,
  usd: cost.usd.toFixed(9),
  agents: sessions.map(({ id, agents }) => [id, agents.map((agent) => [agent.id, agent.usage])]),
})
const filesIn = (keep, folder) => readdirSync(join(keep, folder)).map((name) => join(keep, folder, name))
const contents = (keep, folder) => filesIn(keep, folder).map((path) => [path, readFileSync(path, 'utf8')])
const loseCache = (keep) => rmSync(join(keep, 'cache'), { recursive: true, force: true })

/** Gives the files a time that can be set again exactly. */
function freeze(logs, ...sessions) {
  for (const path of Object.keys(filesOf(...sessions))) utimesSync(join(logs, path), 1.7e9, 1.7e9)
}

/** Raises a frozen session's counts behind the library's back, so that reading it again would show. */
function falsify(logs, main) {
  const path = join(logs, main.path)
  const text = readFileSync(path, 'utf8')
  const raised = text.replace(/(?<="output_tokens":)\d/g, '9')
  assert.notEqual(raised, text)
  writeFileSync(path, raised)
  utimesSync(path, 1.7e9, 1.7e9)
}

/** Appends, new files and deletions at random. `everything` gets the same but for the deletions. */
function* history(seed, logs, everything) {
  const below = randomFrom(seed)
  const pick = (items) => items[below(items.length)]
  const [agents, deleted] = [[], new Set()]
  const mains = () => agents.filter(({ id }) => !id)
  const start = () => session({ startedAt: new Date(1.79e12 + below(40) * 1e7).toISOString(), cwd: pick(['/a', '/b']) })
  const steps = [
    () => agents.push(start().prompt('Go').say('Going.')),
    (agent) => agent.tool('Read', { file_path: 'cart.js' }, { output: 1 + below(500) }),
    (agent) => agent.skill('money-rules').say('Noted.'),
    (agent) => agent.say('Full.', { grow: 150_000 }).compact(),
    (agent) => agents.push(agent.dispatch('reviewer').tool('Grep', { pattern: 'total' })),
    (agent) => agent.id || agents.push(forkOf(agent)),
    (agent) => agent.dispatch('builder').tool('Bash', { command: 'make' }).fail(),
    (agent) => agent.line('{"type":"user","mess'),
  ]
  steps[0]()
  for (let round = 0; round < 8; round++) {
    for (let count = 1 + below(4); count > 0; count--) {
      // A program does not write to a log that was deleted.
      const writable = agents.filter(({ path }) => !deleted.has(path))
      if (writable.length === 0) steps[0]()
      else pick(steps)(pick(writable))
    }
    const files = Object.entries(filesOf(...mains())).filter(([path]) => !deleted.has(path))
    for (const folder of [logs, everything]) writeFolder(folder, Object.fromEntries(files))
    yield
    for (let count = below(3); count > 0; count--) {
      const [path] = pick(files)
      deleted.add(path)
      rmSync(join(logs, path), { force: true })
    }
    if (below(2) === 0) yield
  }
}

function places(t) {
  return { logs: join(scratch(t), 'projects'), everything: join(scratch(t), 'projects'), keep: scratch(t) }
}

test('after any appends, new files and deletions, it equals a fresh parse of all it ever saw', async (t) => {
  for (const seed of SEEDS) {
    const { logs, everything, keep } = places(t)
    for (const _ of history(seed, logs, everything)) {
      assert.deepEqual(unmarked(await parse(logs, { keep })), await parse(everything), `seed ${seed}`)
    }
    assert.deepEqual(unmarked(await parse([], { keep })), await parse(everything), `seed ${seed}, with no input`)
  }
})

test('and with the cache lost each time, every agent still has the same figures', async (t) => {
  for (const seed of SEEDS) {
    const { logs, everything, keep } = places(t)
    for (const _ of history(seed, logs, everything)) {
      loseCache(keep)
      const [kept, fresh] = [await parse(logs, { keep }), await parse(everything)]
      assert.deepEqual(figures(kept), figures(fresh), `seed ${seed}`)
      for (const { spend, cost } of kept.sessions) {
        assert.ok(Math.abs(spend.reduce((sum, { usd }) => sum + usd, 0) - cost.usd) < 1e-9, `seed ${seed}`)
      }
    }
  }
})

test("another program's files may come and go in any order", async (t) => {
  const source = inRoot('tests/fixtures/massgen/.massgen')
  const paths = readdirSync(source, { recursive: true }).filter((path) => statSync(join(source, path)).isFile())
  const whole = await parse(source)
  for (const order of [paths.toSorted(), paths.toSorted().reverse()]) {
    const [logs, keep] = [join(scratch(t), '.massgen'), scratch(t)]
    const parts = [0, 1, 2, 3, 4].map((at) => order.slice((at * order.length) / 5, ((at + 1) * order.length) / 5))
    for (const part of parts) {
      for (const path of part) cpSync(join(source, path), join(logs, path))
      assert.deepEqual(await parse(logs, { keep }), await parse(logs))
    }
    for (const part of parts) {
      for (const path of part) rmSync(join(logs, path))
      loseCache(keep)
      assert.deepEqual(figures(await parse(logs, { keep })), figures(whole))
    }
  }
})

test('only the logs of new and changed sessions are read', async (t) => {
  const [grown, still, added] = [shopSession(), shopSession(), session().prompt('Hi').say('Hello.')]
  const [logs, keep] = [projects(t, grown, still), scratch(t)]
  freeze(logs, grown, still)
  const before = await parse(logs, { keep })
  falsify(logs, still)
  assert.deepEqual(await parse(logs, { keep }), before)
  assert.deepEqual((await opened(t, logs, { keep })).report(), before)
  writeFolder(logs, filesOf(grown.say('More.'), added))
  assert.deepEqual(await parse(logs, { keep }), await parse(projects(t, grown, still, added)))
})

test('a session whose logs are gone stays, is marked, and has no transcript', async (t) => {
  const [gone, there] = [shopSession(), shopSession()]
  const [logs, keep] = [projects(t, gone, there), scratch(t)]
  const profile = (await opened(t, logs, { keep })).profile()
  for (const path of Object.keys(gone.files())) rmSync(join(logs, path))
  const marks = (library) =>
    library.summaries.map((it) => [it.isKeptOnly, it.hasTranscripts, library.session(it.id).isKeptOnly])

  const library = await opened(t, logs, { keep })
  assert.deepEqual(marks(library), [
    [true, false, true],
    [false, true, false],
  ])
  assert.deepEqual(library.profile(), profile)
  await assert.rejects(library.transcript(gone.sessionId, 'main'), { code: 'not-found' })
  assert.ok((await library.transcript(there.sessionId, 'main')).rows.length > 0)

  const alone = await open([], { keep })
  t.after(() => alone.close())
  assert.deepEqual([alone.summaries.length, alone.totals().usage], [2, library.totals().usage])
  await alone.ready
  assert.deepEqual(marks(alone), [
    [true, false, true],
    [false, false, false],
  ])
  await alone.add(logs)
  assert.deepEqual(marks(alone), marks(library))
})

test("a fork does not start counting its deleted original's history, even without the cache", async (t) => {
  const original = shopSession()
  const fork = forkOf(original)
  const [logs, keep] = [projects(t, original, fork), scratch(t)]
  await parse(logs, { keep })
  for (const path of Object.keys(original.files())) rmSync(join(logs, path))
  loseCache(keep)
  await parse(logs, { keep })
  writeFolder(logs, fork.say('And on.').files())
  const { sessions } = await parse(logs, { keep })
  assert.deepEqual(
    sessions.map((it) => [it.usage.requests, it.inheritedUsage.requests]),
    [
      [2, 4],
      [8, 0],
    ],
  )
})

test('a log that is cut short, or overwritten by another run, costs the history nothing', async (t) => {
  const [first, second] = [shopSession(), session().prompt('Hi').say('Hello.')]
  const [logs, keep] = [projects(t, first), scratch(t)]
  const before = await parse(logs, { keep })
  truncateSync(join(logs, first.path), Buffer.byteLength(`${first.lines.slice(0, 3).join('\n')}\n`))
  assert.deepEqual(await parse(logs, { keep }), before)

  const run = join(scratch(t), 'run.jsonl')
  for (const main of [second, session().prompt('Again').say('One.').say('Two.')]) {
    writeFileSync(run, main.files()[main.path])
    await parse(run, { keep })
  }
  const { sessions } = await parse(run, { keep })
  assert.deepEqual(sessions.map((it) => [it.usage.requests, it.isKeptOnly]).sort(), [
    [1, true],
    [2, false],
    [8, false],
  ])
})

test('a Codex fork that is told from its original only by comparing them stays as it was without it', async (t) => {
  const count = (total) => {
    const usage = (input) => ({ input_tokens: input, output_tokens: input / 10, total_tokens: input * 1.1 })
    return { type: 'token_count', info: { total_token_usage: usage(total), last_token_usage: usage(1000) } }
  }
  const rollout = (meta, totals) =>
    [['session_meta', meta], ...totals.map((total) => ['event_msg', count(total)])]
      .map(([type, payload]) => `${JSON.stringify({ timestamp: '2026-03-01T10:00:00Z', type, payload })}\n`)
      .join('')
  const logs = writeFolder(join(scratch(t), '.codex'), {
    'sessions/rollout-first.jsonl': rollout({ id: 'first' }, [1000, 2000]),
    'sessions/rollout-fork.jsonl': rollout({ id: 'fork', forked_from_id: 'first' }, [1000, 2000, 3000]),
  })
  const keep = scratch(t)
  assert.equal((await parse(logs, { keep })).usage.outputTokens, 300)
  rmSync(join(logs, 'sessions/rollout-first.jsonl'))
  loseCache(keep)
  assert.notEqual((await parse(logs)).usage.outputTokens, 100)
  assert.equal((await parse(logs, { keep })).usage.outputTokens, 300)
})

test('the same logs under another top folder count once', async (t) => {
  const [logs, keep] = [projects(t, shopSession()), scratch(t)]
  await parse(logs, { keep })
  const inner = join(logs, '-home-dev-shop')
  assert.deepEqual(await parse(inner, { keep }), await parse(inner))
  assert.equal(filesIn(keep, 'cache').length, 1)
})

test('a damaged cache is made again, and the history is not touched', async (t) => {
  const [logs, keep] = [projects(t, shopSession(), shopSession()), scratch(t)]
  const report = await parse(logs, { keep })
  const [records, cache] = [contents(keep, 'history'), filesIn(keep, 'cache')]
  for (const paths of [[cache[0]], cache.filter((path) => path.endsWith('.index')), cache]) {
    for (const path of paths) truncateSync(path, statSync(path).size >> 1)
    assert.deepEqual((await opened(t, logs, { keep })).report(), report)
  }
  assert.deepEqual([contents(keep, 'history'), filesIn(keep, 'cache')], [records, cache])
})

test('a damaged record is named, costs only its session, and is replaced once the logs are back', async (t) => {
  const [logs, keep] = [projects(t, shopSession(), shopSession()), scratch(t)]
  const report = await parse(logs, { keep })
  truncateSync(filesIn(keep, 'history')[0], 2000)
  loseCache(keep)
  const { sessions, diagnostics, isIncomplete } = await parse([], { keep })
  assert.deepEqual([sessions.length, diagnostics.map(({ kind }) => kind), isIncomplete], [1, ['damaged-history'], true])
  assert.deepEqual(await parse(logs, { keep }), report)
  assert.equal(filesIn(keep, 'history').length, 2)
})

test('other settings price the kept sessions again', async (t) => {
  const [logs, keep] = [projects(t, shopSession()), scratch(t)]
  const settings = { prices: { 'claude-opus-4-6': { input: 1, output: 1000 } } }
  await parse(logs, { keep })
  assert.deepEqual(await parse([], { keep, settings }), await parse(logs, { settings }))
})

test('a full disk is reported and loses nothing, and the next try catches up', async (t) => {
  const main = shopSession()
  const [logs, keep] = [projects(t, main), scratch(t)]
  const before = await parse(logs, { keep })
  writeFolder(logs, main.say('More.').files())
  let isFull = true
  replace(t, fs, 'writeFileSync', (write) => (file, bytes) => {
    write(file, isFull ? bytes.subarray(0, 100) : bytes)
    if (isFull) throw new Error('ENOSPC: no space left on device, write')
  })
  const library = await opened(t, logs, { keep })
  assert.match(library.kept.error.message, /no space left on device.*What was kept before is safe/)
  await assert.rejects(parse(logs, { keep }), { code: 'cannot-keep' })
  assert.deepEqual([library.totals().usage.requests, await parse([], { keep })], [9, before])
  isFull = false
  await library.keep(keep)
  assert.deepEqual([library.kept.error, filesIn(keep, 'history').length], [null, 1])
  assert.equal((await parse([], { keep })).usage.requests, 9)
})

test('a process that is killed at any write loses nothing that was kept', async (t) => {
  const [gone, grown] = [shopSession(), shopSession()]
  const [logs, everything, base] = [projects(t, gone, grown), projects(t, gone), scratch(t)]
  await parse(logs, { keep: base })
  for (const path of Object.keys(gone.files())) rmSync(join(logs, path))
  const later = filesOf(grown.say('More.'), session().prompt('Hi').say('Hello.'))
  for (const folder of [logs, everything]) writeFolder(folder, later)
  const script = `
    import fs from 'node:fs'
    import { syncBuiltinESMExports } from 'node:module'
    import { parse } from 'sidetrace'
    let left = Number(process.argv[3])
    for (const name of ['renameSync', 'rmSync']) {
      const act = fs[name]
      fs[name] = (...args) => (left-- === 0 ? process.kill(process.pid, 'SIGKILL') : act(...args))
    }
    syncBuiltinESMExports()
    await parse(process.argv[1], { keep: process.argv[2] })`
  let writes = 0
  for (let isKilled = true; isKilled; writes++) {
    const keep = scratch(t)
    cpSync(base, keep, { recursive: true })
    const child = spawn(process.execPath, ['--input-type=module', '-e', script, logs, keep, writes], {
      cwd: inRoot(''),
    })
    isKilled = (await once(child, 'exit'))[0] !== 0
    assert.ok((await parse([], { keep })).usage.requests >= 16, `killed at write ${writes}`)
    assert.deepEqual(unmarked(await parse(logs, { keep })), await parse(everything), `killed at write ${writes}`)
    assert.ok(writes < 20)
  }
  assert.ok(writes > 3)
})

test('two libraries on one place lose nothing of each other', async (t) => {
  const main = shopSession()
  const reviewer = main.dispatch('tester')
  const [early, keep] = [projects(t, main), scratch(t)]
  await parse(early, { keep })
  const [one, other] = [await opened(t, [], { keep }), await opened(t, [], { keep })]
  const withLongerMain = projects(t, main.say('More.'), shopSession())
  reviewer.say('Tested.')
  await other.add(writeFolder(early, { [reviewer.path]: main.files()[reviewer.path] }))
  await one.add(withLongerMain)
  loseCache(keep)
  const { usage, sessions } = await parse([], { keep })
  assert.deepEqual([usage.requests, sessions.length, filesIn(keep, 'history').length], [9 + 1 + 1 + 8, 2, 2])
})

test('an open library can start being kept, and joins what is there', async (t) => {
  const keep = scratch(t)
  await parse(projects(t, shopSession()), { keep })
  const main = shopSession()
  const logs = projects(t, main)
  freeze(logs, main)
  const library = await opened(t, logs)
  assert.equal(library.kept, null)
  await library.keep(keep)
  assert.deepEqual([library.summaries.length, library.kept.stored], [2, await findKept(keep)])
  falsify(logs, main)
  assert.deepEqual(await parse(logs, { keep }), library.report())
})

test('what is followed is kept, also after its file is deleted', async (t) => {
  const main = session().prompt('Go').say('Going.')
  const [logs, keep] = [projects(t, main), scratch(t)]
  const library = await opened(t, logs, { keep })
  library.watch()
  writeFolder(logs, main.say('More.').files())
  await until(() => library.summaries[0].usage.requests === 2)
  rmSync(join(logs, main.path))
  await until(() => library.summaries[0].isKeptOnly)
  library.close()
  await until(() => readFileSync(filesIn(keep, 'history')[0], 'utf8').includes('More.'))
  assert.equal((await parse([], { keep })).usage.requests, 2)
})

test('a saved report is kept like logs, and never replaces a fuller copy', async (t) => {
  const [main, keep, saved] = [shopSession(), scratch(t), join(scratch(t), 'report.json')]
  writeFileSync(saved, JSON.stringify(await parse(projects(t, main))))
  await parse(saved, { keep })
  assert.equal((await parse([], { keep })).usage.requests, 8)
  await parse(projects(t, main.say('More.')), { keep })
  loseCache(keep)
  assert.equal((await parse(saved, { keep })).usage.requests, 9)
})

test('its files are private, and forgetting removes them and nothing else', async (t) => {
  const keep = join(scratch(t), 'kept')
  assert.deepEqual([await findKept(keep), existsSync(keep)], [null, false])
  const library = await opened(t, projects(t, shopSession()), { keep })
  const files = [...filesIn(keep, 'history'), ...filesIn(keep, 'cache')]
  const { sessions, bytes } = await findKept(keep)
  assert.deepEqual([sessions, bytes], [1, files.reduce((sum, path) => sum + statSync(path).size, 0)])
  if (process.platform !== 'win32') {
    assert.deepEqual(
      [keep, join(keep, 'history'), ...files].filter((path) => statSync(path).mode & 0o077),
      [],
    )
  }
  writeFileSync(join(keep, 'cache/mine.txt'), 'mine')
  await forgetKept(keep)
  assert.deepEqual([library.kept, readdirSync(keep, { recursive: true })], [null, ['cache', join('cache', 'mine.txt')]])
})

test('a place that cannot be used, or that a later release wrote, says so and stays as it is', async (t) => {
  const [logs, keep] = [projects(t, shopSession()), scratch(t)]
  writeFileSync(join(keep, 'file'), '')
  await assert.rejects(parse(logs, { keep: join(keep, 'file') }), { code: 'cannot-keep', message: /not a directory/ })
  writeFolder(keep, { 'history/later.kept': '{"version":3}\n' })
  await assert.rejects(parse(logs, { keep }), { code: 'cannot-keep', message: /Update sidetrace/ })
  assert.deepEqual(readdirSync(keep, { recursive: true }), ['file', 'history', join('history', 'later.kept')])
})

test('a history of version 2 opens as its logs do', async (t) => {
  const keep = scratch(t)
  cpSync(inRoot('tests/fixtures/saved/recordings-v2/kept'), keep, { recursive: true })
  const [kept, fresh] = [await parse([], { keep }), await parse(inRoot('tests/fixtures/saved/9e29f3c/logs'))]
  assert.equal(kept.sessions.length, 6)
  assert.deepEqual(figures(kept), figures(fresh))
})

test('a history of version 1 opens whole, is left as it is, and still holds what its sessions own', async (t) => {
  const keep = scratch(t)
  cpSync(inRoot('tests/fixtures/saved/kept-v1/history'), join(keep, 'history'), { recursive: true })
  const records = contents(keep, 'history')
  const fork = inRoot('tests/fixtures/saved/kept-v1/fork.jsonl')
  const { sessions, lines } = await parse(fork, { keep })
  assert.deepEqual(
    sessions.map((it) => [it.usage.requests, it.inheritedUsage.requests, it.isKeptOnly]),
    [
      [1, 4, false],
      [8, 0, false],
    ],
  )
  const [header, saved] = records[0][1].split('\n', 2).map((line) => JSON.parse(line))
  const isIn = (part, whole) =>
    part === null || typeof part !== 'object'
      ? part === whole
      : Object.keys(part).every((key) => isIn(part[key], whole?.[key]))
  assert.ok(isIn(saved, sessions[1]))
  assert.equal(
    lines.read - (await parse(fork)).lines.read,
    header.files.reduce((sum, file) => sum + file.lines.read, 0),
  )
  assert.deepEqual(
    contents(keep, 'history').filter(([path]) => path === records[0][0]),
    records,
  )
})

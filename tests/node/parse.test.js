import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs, { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import threads from 'node:worker_threads'
import { open, parse, SidetraceError } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { agentOf, inRoot, opened, projects, replace, scratch, shopSession, typeOf } from '../support/node.js'

const kinds = (report) => report.diagnostics.map(({ kind, path }) => `${kind} ${path?.split('/').at(-1)}`)
const code = (expected) => (error) => error instanceof SidetraceError && error.code === expected
const manySessions = (count) => Array.from({ length: count }, () => shopSession())

test('gives each agent with its skills and its tokens', async (t) => {
  const report = await parse(projects(t, shopSession()))
  const rows = report.sessions[0].agents.map((agent) => {
    const skills = agent.skills.map(({ source, skill }) => `${source}:${skill}`)
    return [typeOf(agent), agent.parentId, agent.status, agent.usage.requests, skills]
  })
  assert.deepEqual(rows, [
    ['main', null, 'completed', 4, ['typed:changelog']],
    ['reviewer', 'main', 'completed', 3, ['preloaded:style-guide', 'invoked:money-rules']],
    ['builder', 'main', 'failed', 1, []],
  ])
  assert.deepEqual([report.schemaVersion, report.usage.outputTokens, report.diagnostics], [1, 1600, []])
})

test('a skill typed straight after another was called is a use of its own', async (t) => {
  const main = session().prompt('Go')
  main.forkSkill('stock-audit').finish()
  main.typed('changelog').skill('release', { error: 'Ask the user to run /release' }).wait(5).typed('release')
  const { skills } = (await parse(projects(t, main))).sessions[0].agents[0]
  assert.deepEqual(
    skills.map(({ source, skill }) => `${source}:${skill}`),
    ['typed:changelog', 'invoked:release', 'typed:release'],
  )
})

test('every way of naming the same logs gives the same usage', async (t) => {
  const main = shopSession({ folder: 'a #1 ?: ü 日本. ' })
  const home = writeFolder(join(scratch(t), '.claude/projects'), main.files())
  const mainFile = join(home, main.path)
  const loose = Object.keys(main.files()).map((path) => join(home, path))
  const inMemory = Object.entries(main.files()).map(([path, text]) => new File([text], path))
  const twice = [home, writeFolder(join(scratch(t), 'projects'), main.files())]
  const inputs = [dirname(home), dirname(mainFile), [mainFile, mainFile.replace('.jsonl', '')], loose, inMemory, twice]
  const { usage } = await parse(home)
  for (const input of inputs) {
    const report = await parse(input)
    assert.deepEqual([report.usage, report.sessions.length, report.sessions[0].agents.length], [usage, 1, 3])
  }
})

test("a session's folder alone shows its agents and says what to add", async (t) => {
  const main = shopSession()
  const report = await parse(join(projects(t, main), main.path.replace('.jsonl', '')))
  assert.deepEqual(report.sessions[0].agents.map(typeOf), ['main', 'reviewer', 'builder'])
  assert.match(report.diagnostics[0].message, new RegExp(`Add ${main.sessionId}.jsonl`))
})

test('a main that is empty beside its warm-ups is not missing', async (t) => {
  const main = session()
  main.helper().say('Ready.')
  const folder = projects(t, main)
  const report = await parse(folder)
  assert.deepEqual([kinds(report), report.cost.isLowerBound], [[], false])
  rmSync(join(folder, main.path))
  assert.deepEqual(kinds(await parse(folder)), ['missing-main undefined'])
})

test('files that are not logs are never touched', async (t) => {
  const others = ['settings.json', '.credentials.json', 'history.jsonl', 'todos/a.jsonl', 'projects/p/notes.json']
  const home = writeFolder(join(scratch(t), 'backup'), Object.fromEntries(others.map((path) => [path, '{}\n'])))
  writeFolder(join(home, 'projects'), shopSession().files())
  const touched = []
  replace(t, fs, 'statSync', (stat) => (path, options) => touched.push(path) && stat(path, options))
  const report = await parse(home)
  assert.equal(report.usage.requests, 8)
  assert.equal(touched.filter((path) => path.endsWith('.jsonl')).length, 3)
  assert.deepEqual(
    others.filter((other) => touched.includes(join(home, other))),
    [],
  )
})

test('progress never goes back and ends complete; sessions come newest first', async (t) => {
  const sessions = Array.from({ length: 150 }, (_, at) =>
    shopSession({ startedAt: new Date(1.79e12 + at * 1e7).toISOString() }),
  )
  const steps = []
  const report = await parse(projects(t, ...sessions), { onProgress: (progress) => steps.push(progress) })
  const bytes = Object.values(filesOf(...sessions)).reduce((sum, text) => sum + Buffer.byteLength(text), 0)
  assert.deepEqual(steps.at(-1), {
    isListing: false,
    filesRead: 750,
    filesTotal: 750,
    bytesRead: bytes,
    bytesTotal: bytes,
  })
  assert.ok(steps.every((step, at) => at === 0 || step.bytesRead >= steps[at - 1].bytesRead))
  assert.deepEqual(
    report.sessions.map(({ id }) => id),
    sessions.map(({ sessionId }) => sessionId).reverse(),
  )
})

test('cancelling rejects with the reason and ends every worker', async (t) => {
  const exits = []
  replace(
    t,
    threads,
    'Worker',
    (Worker) =>
      class extends Worker {
        constructor(...args) {
          super(...args)
          exits.push(new Promise((resolve) => this.once('exit', resolve)))
        }
      },
  )
  const folder = projects(t, ...manySessions(100))
  const controller = new AbortController()
  const onProgress = () => setImmediate(() => controller.abort(new Error('enough')))
  await assert.rejects(parse(folder, { signal: controller.signal, onProgress }), /enough/)
  await assert.rejects(parse(folder, { signal: controller.signal }), /enough/)
  assert.ok(exits.length > 0)
  const keepAlive = setInterval(() => {}, 100)
  await Promise.all(exits).finally(() => clearInterval(keepAlive))
})

test('a closed library lets go of its wasm, and an open one does not keep the process alive', (t) => {
  const script = `
    import { open } from 'sidetrace'
    const memories = []
    const { Instance } = WebAssembly
    WebAssembly.Instance = function (...args) {
      const instance = new Instance(...args)
      memories.push(new WeakRef(instance.exports.memory))
      return instance
    }
    const closed = await open(process.argv[1])
    await closed.ready
    const { length } = closed.sessions
    closed.close()
    for (let turn = 0; turn < 20; turn++) await new Promise((done) => setTimeout(done, 10, gc()))
    const freed = memories.map((memory) => !memory.deref())
    await (await open(process.argv[1])).ready
    console.log(length, closed.sessions.length, freed)`
  const args = ['--expose-gc', '--input-type=module', '-e', script, projects(t, shopSession())]
  const result = spawnSync(process.execPath, args, { cwd: inRoot(''), encoding: 'utf8', timeout: 120_000 })
  assert.deepEqual([result.stderr, result.stdout, result.status], ['', '1 1 [ true ]\n', 0])
})

test('a file that kills its worker costs only that file', async (t) => {
  const sessions = manySessions(20)
  const poison = sessions[7].dispatch('poison', { id: 'apoison' }).finish()
  replace(
    t,
    threads,
    'Worker',
    (Worker) =>
      class extends Worker {
        postMessage(batch) {
          if (!JSON.stringify(batch).includes('apoison.jsonl')) return super.postMessage(batch)
          // An empty batch first, so that it is known to have started.
          super.postMessage({ id: -1, jobs: [] })
          this.once('message', () => this.terminate())
        }
      },
  )
  const report = await parse(projects(t, ...sessions))
  assert.deepEqual(
    kinds(report).filter((kind) => kind.startsWith('unreadable')),
    [`unreadable-file agent-${poison.id}.jsonl`],
  )
  assert.deepEqual([report.usage.requests, report.isIncomplete, report.cost.isLowerBound], [20 * 8 + 1, true, true])
})

test('a huge session is read whole, and the library works on after it', async (t) => {
  const [small, huge] = [shopSession(), session()]
  for (let count = 0; count < 65_000; count++) huge.prompt(`${count} ${'word '.repeat(60)}`)
  const library = await opened(t, projects(t, huge.say('Done.'), small))
  assert.equal(library.report().usage.requests, 9)
  assert.ok((await library.transcript(small.sessionId, 'main')).rows.length > 0)
  assert.equal((await library.transcript(huge.sessionId, 'main')).rows.length, 65_001)
})

test('a trap costs only the file it happens in', async () => {
  const files = Object.entries(filesOf(...manySessions(3))).map(([path, text]) => new File([text], path))
  const trapping = new File(['{}\n'], 'p/trap.jsonl')
  trapping.arrayBuffer = () => Promise.reject(new WebAssembly.RuntimeError('unreachable'))
  const report = await parse([trapping, ...files])
  assert.deepEqual([kinds(report), report.usage.requests], [['unreadable-file trap.jsonl'], 24])
})

test('without workers everything is read on the calling thread', async (t) => {
  replace(
    t,
    threads,
    'Worker',
    () =>
      class {
        constructor() {
          throw new Error('not allowed')
        }
      },
  )
  assert.equal((await parse(projects(t, ...manySessions(20)))).usage.requests, 160)
})

test('a file that vanishes or shrinks after it was listed costs only itself', async (t) => {
  const [gone, shrunk, whole] = manySessions(3)
  const folder = projects(t, gone, shrunk, whole)
  const firstLines = Buffer.byteLength(`${shrunk.lines.slice(0, 4).join('\n')}\n`)
  replace(t, fs, 'statSync', (stat) => (path, options) => {
    const stats = stat(path, options)
    if (path.endsWith(gone.path)) rmSync(path)
    if (path.endsWith(shrunk.path)) truncateSync(path, firstLines)
    return stats
  })
  const report = await parse(folder)
  const requests = ({ sessionId }) => report.sessions.find(({ id }) => id === sessionId).usage.requests
  assert.deepEqual([gone, shrunk, whole].map(requests), [4, 5, 8])
  assert.deepEqual([kinds(report)[0], report.isIncomplete], [`unreadable-file ${gone.sessionId}.jsonl`, true])
})

test('a folder that cannot be listed is named', async (t) => {
  const folder = projects(t, shopSession({ folder: 'locked' }), shopSession())
  replace(t, fs, 'readdirSync', (list) => (path, options) => {
    if (path.endsWith('locked')) throw new Error(`EACCES: permission denied, scandir '${path}'`)
    return list(path, options)
  })
  const { diagnostics, usage, isIncomplete } = await parse(folder)
  const notes = diagnostics.map(({ path, message }) => [path, message])
  assert.deepEqual(
    [notes, usage.requests, isIncomplete],
    [[['projects/locked', 'It could not be opened: permission denied']], 8, true],
  )
})

test('symlinks are followed once, and a looping or dangling log is named', async (t) => {
  const [inside, outside] = [projects(t, shopSession()), projects(t, shopSession())]
  symlinkSync(outside, join(inside, 'elsewhere'))
  symlinkSync(inside, join(outside, 'back'))
  symlinkSync('..', join(inside, '-home-dev-shop/up'))
  symlinkSync('loop.jsonl', join(inside, 'loop.jsonl'))
  symlinkSync('nothing', join(inside, 'dangling.jsonl'))
  const report = await parse(inside)
  assert.deepEqual(kinds(report), ['unreadable-file dangling.jsonl', 'unreadable-file loop.jsonl'])
  assert.deepEqual(
    [report.usage.requests, report.lines.read],
    [16, 2 * (await parse(projects(t, shopSession()))).lines.read],
  )
})

test('more than 500,000 files are refused', async (t) => {
  const entry = (at) => ({ name: `${at}.jsonl`, isFile: () => true })
  replace(t, fs, 'readdirSync', () => () => Array.from({ length: 500_001 }, (_, at) => entry(at)))
  await assert.rejects(parse(scratch(t)), (error) => code('too-large')(error) && /500,000/.test(error.message))
})

test('a renamed transcript is read when it is named', async (t) => {
  const main = session().prompt('Hello').say('Hi.')
  const folder = scratch(t)
  mkdirSync(join(folder, 'export'))
  for (const name of ['export/CHAT.JSONL', 'chat.txt', 'chat.json']) {
    cpSync(join(projects(t, main), main.path), join(folder, name))
    assert.equal((await parse(join(folder, name))).sessions[0].id, main.sessionId)
  }
  assert.equal((await parse(new Blob([readFileSync(join(folder, 'chat.txt'))]))).usage.requests, 1)
})

test('bad input names its cause', async (t) => {
  await assert.rejects(parse('no/such/folder'), {
    code: 'not-found',
    message: 'no/such/folder: no such file or directory',
  })
  for (const input of [undefined, 42, '', {}]) await assert.rejects(parse(input), code('bad-input'))
  await assert.rejects(open([], { settings: { tiers: [80, 70, 60, 50] } }), /four rising percentages/)
  await assert.rejects(open([], { settings: { window: 1 } }), /unknown field `window`/)
  assert.deepEqual(kinds(await parse(scratch(t))), ['no-logs undefined'])
})

test('settings apply at once, and listeners hear of it', async (t) => {
  const library = await opened(t, projects(t, shopSession()))
  let heard = 0
  library.subscribe(() => heard++)
  library.configure({ windowTokens: 20_000, prices: { 'claude-sonnet-4-6': { input: 0, output: 1000 } } })
  const { cost, context } = agentOf(library.sessions[0], 'reviewer')
  assert.deepEqual(
    [heard, cost.usd.toFixed(6), context.windowSource, context.peakFill],
    [1, '0.600000', 'setting', { percent: 60, tier: 'low' }],
  )
  library.close()
  assert.throws(() => library.report(), code('closed'))
})

test('days are cut in the time zone that is asked for', async (t) => {
  const library = await opened(t, projects(t, shopSession({ startedAt: '2026-12-01T23:00:00Z' })))
  const days = (timeZone) => library.overview({ timeZone }).days.map(({ day }) => day)
  assert.deepEqual([days('UTC'), days('Asia/Kathmandu')], [['2026-12-01'], ['2026-12-02']])
  assert.throws(() => days('Mars/Olympus'), code('bad-input'))
})

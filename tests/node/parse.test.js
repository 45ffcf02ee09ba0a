import assert from 'node:assert/strict'
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { open, parse, SidetraceError } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { agentOf, forkOf, kinds, opened, projects, scratch, shopSession, typeOf } from '../support/node.js'

const code = (expected) => (error) => error instanceof SidetraceError && error.code === expected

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

test('a huge session is read whole, and the library works on after it', async (t) => {
  const [small, huge] = [shopSession(), session()]
  for (let count = 0; count < 65_000; count++) huge.prompt(`${count} ${'word '.repeat(60)}`)
  const library = await opened(t, projects(t, huge.say('Done.'), small))
  assert.equal(library.report().usage.requests, 9)
  assert.ok((await library.transcript(small.sessionId, 'main')).rows.length > 0)
  assert.equal((await library.transcript(huge.sessionId, 'main')).rows.length, 65_001)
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

test("a cost is a lower bound where the program's own total shows calls that it did not log", async (t) => {
  const worked = () => session().prompt('Go').say('Done.')
  const costOf = async (sessions, settings) => (await parse(projects(t, ...sessions), { settings })).cost
  const { usd } = await costOf([worked()])
  const short = await costOf([worked().costState(usd + 0.5)])
  assert.deepEqual([short.usd, short.isLowerBound, short.missingUsd?.toFixed(6)], [usd, true, '0.500000'])

  const cheaper = { prices: { 'claude-opus-4-6': { input: 0.5, output: 2.5 } } }
  assert.equal((await costOf([worked().costState(usd + 0.5)], cheaper)).missingUsd.toFixed(6), '0.050000')
  assert.equal((await costOf([worked().costState(usd)], cheaper)).isLowerBound, false)
  const original = worked()
  assert.equal((await costOf([original, forkOf(original).costState(usd + 0.5)])).isLowerBound, false)
})

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { CLI, cli, inRoot, manySessions, opened, projects, scratch, shopSession } from '../support/node.js'

const FORMATS = ['json', 'html', 'agents-csv', 'skills-csv', 'trace']
const reopen = (text, name) => parse(new File([text], name))

/** The word is in every place where a log has text. */
function sessionFullOf(word) {
  const main = session({ id: word, title: word, cwd: `/${word}`, branch: word })
    .prompt(word)
    .typed('deploy', { args: word, body: word })
  const agent = main.dispatch('reviewer', { id: `a${word}-1f`, name: word, description: word, prompt: word })
  agent
    .think(word)
    .skill('money-rules', { args: word, error: word })
    .todos({ [word]: 'pending' })
  for (let call = 0; call < 3; call++) agent.tool('Bash', { command: word }, { error: word })
  agent.compact({ summary: word }).say(word).fail(`API Error: ${word}`)
  main.dispatch('builder', { id: 'anofile', description: word }).lines.length = 0
  return main.tool('TaskCreate', { subject: word }).line(`${word} is not JSON`).say(word)
}

test('without text, no export holds any', async (t) => {
  const library = await opened(t, projects(t, sessionFullOf('hunter2')))
  for (const format of FORMATS) {
    assert.match(library.export(format, { includeText: true }), /hunter2/, format)
    const text = library.export(format, { includeText: false })
    assert.doesNotMatch(text, /hunter2/i, format)
    assert.match(text, /reviewer/, format)
  }
  assert.doesNotMatch(library.export('html'), /hunter2/)
})

test('without text, structure and numbers stay', async (t) => {
  const library = await opened(t, projects(t, sessionFullOf('hunter2'), shopSession()))
  const outline = ({ usage, cost, isIncomplete, sessions }) => [
    usage,
    cost,
    isIncomplete,
    sessions.map(({ agents, findings }) => [
      findings.map(({ message, agentId }) => [message, agents.findIndex(({ id }) => id === agentId)]),
      agents.map((agent) => [
        agents.findIndex(({ id }) => id === agent.parentId),
        agent.status,
        agent.cost,
        agent.tools,
        agent.context?.series,
      ]),
    ]),
  ]
  assert.deepEqual(outline(await reopen(library.export('html'), 'run.html')), outline(library.report()))
})

test('a saved report and a shared page open whole, and markup stays text', async (t) => {
  const text = '</script><!--<script> $& $` \u2028'
  const library = await opened(t, projects(t, shopSession({ title: text }).line('damaged')))
  const page = library.export('html', { includeText: true })
  assert.equal(
    page.split('</script>').length,
    readFileSync(inRoot('dist/index.html'), 'utf8').split('</script>').length,
  )
  const json = library.export('json')
  const pretty = Buffer.from(`\ufeff${JSON.stringify(JSON.parse(json), null, 2)}`, 'utf16le')
  for (const [saved, name] of [
    [page, 'run.html'],
    [json, 'run.json'],
    [pretty, 'run.json'],
    [json, 'run.txt'],
  ]) {
    assert.deepEqual(await reopen(saved, name), library.report(), name)
  }
  assert.doesNotMatch(library.export('html', { page }), /Review the cart/)
})

test('logs go before a saved report of the same session', async (t) => {
  const main = shopSession()
  const old = (await opened(t, projects(t, main))).export('json')
  const report = await parse([new File([old], 'old.json'), projects(t, main.say('More.'))])
  assert.deepEqual([report.sessions.length, report.usage.requests], [1, 9])
})

test("a folder of a team's reports and pages opens as one library, grouped by owner", async (t) => {
  const [shared, own] = [shopSession(), shopSession()]
  const [ada, lee] = [await opened(t, projects(t, shared, own)), await opened(t, projects(t, shopSession()))]
  const team = writeFolder(join(scratch(t), 'team'), {
    'ada/week.json': ada.export('json', { owner: 'ada', includeText: false }),
    'ada/monday.json': ada.export('json', { owner: 'ada', sessionIds: [shared.sessionId] }),
    'lee.html': lee.export('html', { owner: 'lee' }),
    'holidays.json': '{"cost":1}',
  })
  const library = await opened(t, team)
  const rows = library.spend({ by: ['owner'] }).rows.map(({ owner, requests }) => `${owner} ${requests}`)
  assert.deepEqual([rows.sort(), library.totals().diagnostics], [['ada 16', 'lee 8'], []])
  // A page of the whole team may lie among them, and be saved again.
  for (const _ of ['first', 'again']) assert.equal(cli([team, '--html', join(team, 'all.html')]).status, 0)
})

test('a newer, cut or empty save gets a clear message', (t) => {
  const path = (name, text) => {
    const path = join(scratch(t), name)
    writeFileSync(path, text)
    return path
  }
  for (const [file, message] of [
    [path('new.json', '{"schemaVersion":2,"sessions":"of another shape"}'), /newer sidetrace \(schema version 2/],
    [path('cut.json', '{"schemaVersion":1,"sessions":[{"id":'), /cut short/],
    [path('odd.json', '{"schemaVersion":1,"sessions":7}'), /damaged/],
    [inRoot('dist/index.html'), /holds no sidetrace report/],
  ]) {
    const { status, stderr } = cli([file])
    assert.equal(status, 1)
    assert.match(stderr, message)
  }
})

/** These files are never changed: every release must open what an earlier one saved. */
test('what schema version 1 saved still opens whole', async () => {
  const holds = (now, then) =>
    then !== null && typeof then === 'object'
      ? Object.entries(then).every(([key, value]) => holds(now?.[key], value)) && now.length === then.length
      : now === then
  for (const name of ['report-v1.json', 'page-v1.html']) {
    const path = inRoot(`tests/fixtures/saved/${name}`)
    const { schemaVersion, ...saved } = JSON.parse(
      /\{"schemaVersion":.*\}(?=<\/script>|\n?$)/.exec(readFileSync(path, 'utf8'))[0],
    )
    assert.deepEqual([schemaVersion, saved.sessions.map(({ format }) => format)], [1, ['claude-code', 'massgen']])
    assert.ok(holds(await parse(path), saved), name)
  }
})

test('CSV keeps accents and runs no formula', async (t) => {
  const main = session().prompt('Go')
  for (const text of ['=1+1', ' @SUM(A1)', '-2;+3', 'Café, "crème"\nbrûlée'])
    main.dispatch('cook', { description: text }).skill('menu', { args: text }).finish()
  const library = await opened(t, projects(t, main))
  for (const [format, rows] of [
    ['agents-csv', 5],
    ['skills-csv', 4],
  ]) {
    const csv = library.export(format)
    assert.ok(csv.startsWith('\ufeffsession_id,'))
    assert.equal(csv.split('\r\n').length, rows + 2)
    for (const cell of [",'=1+1,", "'@SUM(A1),", `,"'-2;'+3",`, ',"Café, ""crème""\nbrûlée",'])
      assert.ok(csv.includes(cell), cell)
    assert.doesNotMatch(csv, /[,;\n]"?\s*[=+@-]/)
  }
})

test('the trace has a track per agent, on which slices nest', async (t) => {
  const main = session().prompt('Go')
  const agents = [
    main.dispatch('reviewer').skill('style-guide'),
    main.dispatch('builder').tool('Bash', {}, { seconds: 90 }),
  ]
  for (const agent of agents) agent.finish()
  const { traceEvents } = JSON.parse((await opened(t, projects(t, main))).export('trace'))
  const tracks = traceEvents.filter(({ name }) => name === 'thread_name')
  assert.deepEqual(
    tracks.map(({ args }) => args.name),
    ['main', 'reviewer: Work as reviewer', 'builder: Work as builder'],
  )
  const slices = traceEvents.filter(({ ph }) => ph === 'X')
  const crosses = (a, b) => a.tid === b.tid && a.ts < b.ts && b.ts < a.ts + a.dur && a.ts + a.dur < b.ts + b.dur
  assert.deepEqual(
    slices.filter((a) => slices.some((b) => crosses(a, b))),
    [],
  )
  assert.deepEqual(
    slices.filter(({ name }) => name === 'Bash').map(({ tid, dur }) => [tid, dur]),
    [[tracks[2].tid, 90e6]],
  )
  assert.equal(traceEvents.find(({ name }) => name === '/style-guide').tid, tracks[1].tid)
})

test('the CLI writes each file, and warns when a page holds text', async (t) => {
  const [logs, out] = [projects(t, shopSession()), scratch(t)]
  const library = await opened(t, logs)
  assert.equal(cli([logs, ...FORMATS.slice(1).flatMap((format) => [`--${format}`, join(out, format)])]).stderr, '')
  for (const format of FORMATS.slice(1)) assert.equal(readFileSync(join(out, format), 'utf8'), library.export(format))
  assert.match(cli([logs, '--html', join(out, 'html'), '--include-text']).stderr, /^warning: the page holds prompts/)
  assert.match(readFileSync(join(out, 'html'), 'utf8'), /Review the cart/)
  assert.doesNotMatch(cli([logs, '--json', '--no-text']).stdout, /Review the cart/)
})

test('a write that fails leaves the old file as it was', { skip: process.platform === 'win32' }, (t) => {
  const [logs, out] = [projects(t, shopSession()), scratch(t)]
  const page = join(out, 'run.html')
  writeFileSync(page, 'old', { mode: 0o600 })
  const limited = ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, CLI, logs, '--html', page]
  assert.match(spawnSync('sh', limited, { encoding: 'utf8' }).stderr, /cannot write .*run.html: file too large/)
  assert.deepEqual([readdirSync(out), readFileSync(page, 'utf8')], [['run.html'], 'old'])
  assert.equal(cli([logs, '--html', page]).status, 0)
  assert.deepEqual([statSync(page).mode & 0o777, statSync(page).size > 100_000], [0o600, true])
})

test('a report of more sessions than are made at once has them in order, and can be given up early', async (t) => {
  const library = await opened(t, projects(t, ...manySessions(300)))
  assert.throws(() => library.exportTo(() => assert.fail('disk full'), 'json'), /disk full/)
  const { sessions, recordings } = JSON.parse(library.export('json', { includeText: true }))
  const ids = (all) => all.map(({ id }) => id)
  assert.deepEqual(ids(sessions), ids(library.summaries))
  assert.equal(recordings.length, 300)
})

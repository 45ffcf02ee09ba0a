import assert from 'node:assert/strict'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { headlessRun } from '../support/headless.js'
import { cli, opened, projects, shopSession } from '../support/node.js'

function text(...args) {
  const { status, stdout, stderr } = cli(args, { env: { TZ: 'UTC' } })
  assert.deepEqual([status, stderr], [0, ''])
  return stdout
}
const json = (...args) => JSON.parse(text(...args, '--json'))
const times = (output, pattern) => output.match(pattern)?.length ?? 0

test('--list gives a line for each session, with an id that --session takes', async (t) => {
  const main = shopSession()
  const logs = projects(
    t,
    main,
    session({ title: 'Earlier', startedAt: '2026-11-01T08:00:00Z' }).prompt('Go').say('Done.'),
  )
  const [, newest, older, total] = text(logs, '--list').split('\n')
  assert.match(newest, /^5e55\S+ +2026-12-01 09:00 +shop +3 +[\d.]+k +\$0\.\d\d +1 error +Add gift wrapping$/)
  assert.match(older, /2026-11-01 08:00 .* Earlier$/)
  assert.match(total, /^2 sessions, /)
  assert.equal(json(logs, '--session', newest.split(' ')[0]).sessions[0].id, main.sessionId)

  const library = await opened(t, logs)
  const { usage, cost } = library.report()
  assert.deepEqual(json(logs, '--list'), { summaries: library.summaries, usage, cost })
  assert.doesNotMatch(text(logs, '--list', '--no-text') + text(logs, '--list', '--no-text', '--json'), /gift|shop/)
})

test('text is bounded, says what it left out, and --all shows it', (t) => {
  const crowded = session({ startedAt: '2026-12-02T09:00:00Z' }).prompt('Go')
  for (let at = 0; at < 50; at++) crowded.dispatch('helper-bee').finish()
  const error = `API Error: ${'very '.repeat(30)}END`
  crowded.dispatch('last').fail(error)
  const logs = projects(
    t,
    crowded.say('Done.'),
    ...Array.from({ length: 34 }, () => session().prompt('Go').say('Done.')),
  )

  const tree = text(logs)
  assert.deepEqual([times(tree, /^main /gm), times(tree, /^ {2}helper-bee /gm)], [10, 28])
  assert.match(tree, /^ {2}last .* failed .*\n… 22 agents left out; --all /m)
  assert.match(tree, /^… 25 older sessions left out; --all .*\n35 sessions, /m)
  assert.ok(tree.includes(error))
  const whole = text(logs, '--all')
  assert.deepEqual(
    [times(whole, /^main /gm), times(whole, /^ {2}helper-bee /gm), times(whole, /left out/g)],
    [35, 50, 0],
  )

  assert.match(text(logs, '--list'), /^SESSION.*\n(5e55.*\n){30}… 5 older sessions left out; --all /)
  assert.equal(times(text(logs, '--list', '--all'), /^5e55/gm), 35)
  assert.match(text(logs, '--search', 'done.'), /… \d+ hits left out; --all .*\n\d+ hits in 35 of 35 sessions/)
  assert.equal(times(text(logs, '--search', 'done.', '--all'), /^5e55/gm), 35)
})

test('the tree of a headless run names the flags that would have logged more', () => {
  const result = headlessRun().trim().split('\n').at(-1)
  assert.match(cli(['-'], { input: result }).stdout, /--output-format stream-json --verbose also logs/)
})

test("main's time leaves out its wait for the user", (t) => {
  const logs = projects(
    t,
    session()
      .prompt('Go')
      .say('Done.')
      .wait(3 * 3600)
      .prompt('More')
      .say('Done.'),
  )
  assert.match(text(logs), /^main .* 6\.0s +main$/m)
  assert.match(text(logs, '--profile', '--agent', 'main'), /^Time +waiting for you 3h 00m, model 6\.0s$/m)
})

test('--profile prints the advice and the top rows in a screenful', async (t) => {
  const reader = () => {
    const main = session({ billing: { startTokens: 10_000 } }).prompt('Go')
    for (let at = 0; at < 3; at++)
      main.tool('Read', { file_path: '/home/dev/shop/docs/notes.txt' }, { result: 'a note '.repeat(12_000) })
    for (let at = 0; at < 20; at++) main.tool('Read', { file_path: `/home/dev/shop/src/${at}.js` })
    return main.say('Done.')
  }
  const logs = projects(t, reader(), reader(), reader(), shopSession())
  const profile = (await opened(t, logs)).profile()
  assert.deepEqual(json(logs, '--profile'), profile)

  const output = text(logs, '--profile')
  assert.ok(profile.advice.length > 0)
  for (const said of [profile.advice[0].message, `Fix: ${profile.advice[0].fix}`])
    assert.ok(output.includes(said), said)
  assert.match(output, /TARGET\n *\$[\d.]+ +\d+% +9 +[\d.]+k +tool +Read +docs\/notes\.txt\n/)
  assert.match(output, /smaller rows left out; --all /)
  assert.ok(output.split('\n').length < 36)
  assert.doesNotMatch(text(logs, '--profile', '--no-text'), /notes\.txt/)

  const reviewer = json(logs, '--profile', '--agent', 'reviewer')
  assert.ok(
    reviewer.rows.some(({ name }) => name === 'money-rules') && !reviewer.rows.some(({ name }) => name === 'changelog'),
  )
})

test('--search names the session, agent, tool and time of a hit, and how to read its row', (t) => {
  const main = shopSession()
  const logs = projects(t, main, session().prompt('Go').say('Done.'))
  const output = text(logs, '--search', 'CONST TOTAL')
  const [, id, agent, row] =
    /^(5e55\S+) +Add gift wrapping .*\n {2}2026-12-01 09:00 +reviewer +Read +\[(\S+) (\S+)\]\n.*const total = 0/.exec(
      output,
    )
  assert.match(output, /^1 hit in 1 of 2 sessions$/m)
  assert.match(
    text(logs, '--session', id, '--transcript', agent, '--rows', row),
    /## \d+\. Read · cart\.js[\s\S]*const total = 0/,
  )

  assert.deepEqual(
    json(logs, '--search', 'const total').hits.map(({ sessionId, tool }) => [sessionId, tool]),
    [[main.sessionId, 'Read']],
  )
  assert.deepEqual(
    [text(logs, '--search', 'absent'), json(logs, '--search', 'absent')],
    ['No hits in 2 sessions.\n', { hits: [] }],
  )
})

test('--transcript prints Markdown with long results cut, and --rows and --errors choose rows', (t) => {
  const long = Array.from({ length: 100 }, (_, at) => `line ${at}`).join('\n')
  const main = session().prompt('Go\n## 99. Not a row')
  main.tool('Read', { file_path: '/home/dev/shop/src/cart.js' }, { result: `\`\`\`\x1b[2J\n${long}` })
  main.tool('Bash', { command: 'make' }, { error: long })
  for (let at = 0; at < 60; at++) main.tool('Grep', { pattern: `word${at}` })
  const logs = projects(t, main.say('Done.'))
  const transcript = (...flags) => text(logs, '--transcript', 'main', ...flags)
  const numbers = (output) => output.match(/(?<=^## )\d+/gm).map(Number)

  const output = transcript()
  assert.match(
    output,
    /^# main\n\nsession 5e55.* 64 rows, 1 with an error\n\n## 1\. prompt · 09:00:00\n\n> Go\n> ## 99/,
  )
  assert.match(output, /^## 2\. Read · src\/cart\.js · /m)
  assert.match(output, /^````\n```\ufffd\[2J\n(line \d+\n){11}````\n\n\*… \d+ more characters: `--rows 2` shows them/m)
  assert.match(output, /24 rows left out: `--rows 9-32` or `--all`/)
  assert.deepEqual([numbers(output).length, numbers(transcript('--all')).length], [40, 64])
  assert.ok(transcript('--rows', '2').includes(long))
  assert.deepEqual(
    [numbers(transcript('--rows', '9-11')), numbers(transcript('--rows', '63-'))],
    [
      [9, 10, 11],
      [63, 64],
    ],
  )
  const errors = transcript('--errors')
  assert.deepEqual([numbers(errors), errors.includes(long)], [[3], true])

  const { rows } = json(logs, '--transcript', 'main', '--errors')
  assert.deepEqual(
    rows.map(({ number, label, result }) => [number, label, result[0].text]),
    [[3, 'Bash', long]],
  )
  assert.match(cli([logs, '--transcript', 'main', '--rows', '65']).stderr, /has 64 rows, and no row 65/)
})

test('an agent is named by its id, name or type, and a doubt lists the candidates', (t) => {
  const main = session().prompt('Go')
  const [first, second] = [main.dispatch('reviewer', { name: 'picky' }).finish(), main.dispatch('reviewer').finish()]
  const logs = projects(t, main.say('Done.'))
  const chosen = (name) => json(logs, '--transcript', name).agentId
  const shownId = /reviewer .* (a\w+)$/m.exec(
    text(logs)
      .split('\n')
      .findLast((line) => line.startsWith('  reviewer')),
  )[1]
  assert.deepEqual([chosen('Picky'), chosen(`agent-${second.id}`), chosen(shownId)], [first.id, second.id, second.id])

  const doubt = cli([logs, '--transcript', 'reviewer'])
  assert.match(doubt.stderr, new RegExp(`2 agents match "reviewer".*\\n  ${first.id} .*\\n  ${second.id} `))
  assert.deepEqual([doubt.status, cli([logs, '--transcript', 'nobody']).status], [1, 1])
})

test('log text cannot steer the terminal in any view', (t) => {
  const evil = '\x1b[2J\x1b]0;title\x07\x9b31m\u202eevil'
  const main = session({ title: evil, cwd: evil, folder: 'p' })
    .prompt(evil)
    .tool(evil, { file_path: evil }, { error: evil, grow: 9000 })
  main.dispatch(evil, { description: evil, model: evil }).skill(evil).fail(`API Error ${evil}`)
  const logs = projects(t, main.say(evil, { grow: 50_000 }))
  for (const flags of [
    '--list',
    '--profile --all',
    '--search evil',
    '--transcript main',
    '--transcript none',
    '--list --fail-on failed',
  ]) {
    const { stdout, stderr } = cli([logs, ...flags.split(' ')])
    assert.match(stdout + stderr, /evil/, flags)
    assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]/u, flags)
  }
})

test('without text, every view shows the ids that a shared page has, and they still choose', (t) => {
  const main = session({ id: 'zebra-payroll' }).prompt('Go')
  main.dispatch('reviewer').tool('Bash', { command: 'make' }).fail()
  const folder = projects(t, main.say('Done.'))
  const [{ id }] = JSON.parse(cli([folder, '--json', '--no-text']).stdout).sessions
  assert.match(cli([folder, '--list']).stdout, /zebra-payroll/)
  for (const view of [[], ['--list'], ['--list', '--json'], ['--profile', '--json'], ['--fail-on', 'failed']]) {
    const { stdout, stderr } = cli([folder, '--no-text', ...view])
    assert.doesNotMatch(stdout + stderr, /zebra/, view.join(' '))
    assert.ok((stdout + stderr).includes(id.slice(0, 8)), view.join(' '))
  }
  assert.match(cli([folder, '--no-text', '--session', id.slice(0, 8)]).stdout, /reviewer +failed/)
})

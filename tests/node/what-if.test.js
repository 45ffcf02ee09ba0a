import assert from 'node:assert/strict'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { cli, opened, projects } from '../support/node.js'

const NOTES = 'file:notes.txt=25%'
const near = (a, b) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b}`)

/** Reads a large file on each of three days. */
function reader(startedAt = '2026-11-02T10:00:00Z') {
  const main = session({ startedAt, billing: { startTokens: 10_000 } })
  for (let day = 0; day < 3; day++) {
    main.prompt('Go').tool('Read', { file_path: '/home/dev/shop/docs/notes.txt' }, { result: 'a note '.repeat(9000) })
    main.tool('Bash', { command: 'git status' }).say('Done.').wait(86_400)
  }
  return main
}

test('--what-if prints what the library gives, and takes the flag more than once', async (t) => {
  const logs = projects(t, reader(), reader())
  const result = (await opened(t, logs)).whatIf([NOTES, 'start=80%'])
  const args = [logs, '--what-if', NOTES, '--what-if', 'start=80%']
  assert.deepEqual(JSON.parse(cli([...args, '--json']).stdout), result)
  assert.ok(result.savingUsd > 0)
  near(result.loggedUsd - result.usd, result.savingUsd)

  const { stdout } = cli(args)
  assert.match(
    stdout,
    /^2 sessions, \$[\d.]+ as logged and \$[\d.]+ with 2 changes together\nSaves \$[\d.]+ \(\d+%\)\./,
  )
  assert.match(stdout, /\$[\d.]+ +file:notes\.txt=25%\n[\s\S]*Assumptions\n- The agents do the same work/)
  assert.match(cli([logs, '--what-if', 'cache=1h']).stdout, /\nCosts \$[\d.]+ more/)
})

test('a change that names nothing is refused with what is near', async (t) => {
  const logs = projects(t, reader())
  const library = await opened(t, logs)
  const message = /Did you mean \/home\/dev\/shop\/docs\/notes\.txt\?/
  assert.throws(() => library.whatIf(['file:note.txt=25%']), { code: 'bad-input', message })
  assert.throws(() => library.whatIf('cache=1h'), { code: 'bad-input' })
  const { status, stderr } = cli([logs, '--what-if', 'file:note.txt=25%'])
  assert.equal(status, 2)
  assert.match(stderr, message)
  assert.doesNotMatch(cli([logs, '--no-text', '--what-if', 'file:note.txt=25%']).stderr, /docs/)
})

test('two ranges that meet add up to the whole, in cost, in each row and in the saving', async (t) => {
  const library = await opened(t, projects(t, reader()))
  const edge = '2026-11-03T00:00:00Z'
  const parts = [library.within({ until: edge }), library.within({ since: edge })]
  const sum = (figure) => parts.map(figure).reduce((a, b) => a + b)
  for (const figure of [
    (view) => view.whatIf([NOTES]).savingUsd,
    (view) => view.whatIf([NOTES]).loggedUsd,
    (view) => view.profile().rows.reduce((total, { usd }) => total + usd, 0),
    ...['usd', 'loads', 'tokens'].map(
      (field) => (view) =>
        view.profile().rows.find(({ name, category }) => category === 'tool' && name === 'Read')[field],
    ),
  ]) {
    assert.ok(parts.every((part) => figure(part) > 0))
    near(sum(figure), figure(library))
  }
  near(parts[1].profile().cost.usd, parts[1].totals().cost.usd)
  assert.ok(!parts[0].profile().advice.some(({ kind }) => kind === 'large-file'))
})

test('a replay follows new prices, and is the same after prepare', async (t) => {
  const library = await opened(t, projects(t, reader(), reader()))
  const before = library.whatIf([NOTES])
  await library.prepare()
  assert.deepEqual(library.whatIf([NOTES]), before)
  assert.deepEqual(library.whatIf([NOTES], { each: false }), { ...before, each: [] })
  await assert.rejects(library.prepare({ signal: AbortSignal.abort() }), { name: 'AbortError' })

  const [{ model }] = library.sessions[0].models
  library.configure({ prices: { [model]: { input: 100, output: 500 } } })
  assert.ok(library.whatIf([NOTES]).savingUsd > 5 * before.savingUsd)
})

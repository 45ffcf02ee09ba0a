import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { headlessRun } from '../support/headless.js'
import { cli, projects, scratch, shopSession } from '../support/node.js'
import { geminiFiles } from '../support/programs.js'

function cleanSession(options) {
  const main = session(options).prompt('Go')
  const reviewer = main.dispatch('reviewer', { preloads: ['shop:style-guide'] }).finish()
  return [main.say('Done.'), reviewer]
}

function met(logs, flags) {
  const { status, stderr } = cli([logs, ...flags.split(' ')])
  assert.deepEqual([status, stderr], [0, ''], flags)
}

function unmet(logs, flags, reason) {
  const { status, stderr } = cli([logs, ...flags.split(' ')])
  assert.equal(status, 3, `${flags}: ${stderr}`)
  assert.match(stderr, reason)
}

test('a gate that is not met says which, for whom and why, and the other outputs are still written', (t) => {
  const [logs, page] = [projects(t, shopSession()), join(scratch(t), 'run.html')]
  const { status, stdout, stderr } = cli([
    logs,
    '--fail-on',
    'tool-loop,failed',
    '--max-cost',
    '50',
    '--json',
    '--html',
    page,
  ])
  assert.match(
    stderr,
    /^sidetrace: --fail-on tool-loop,failed is not met\n {2}builder \(a\w+\) in session 5e551040: failed on an API error: API Error: 500.*\n$/,
  )
  assert.deepEqual([status, JSON.parse(stdout).sessions.length, existsSync(page)], [3, 1, true])
  met(logs, '--fail-on interrupted --fail-on tool-loop')
  unmet(logs, '--fail-on error', /builder/)
  unmet(logs, '--fail-on warning', /builder/)
  assert.doesNotMatch(cli([logs, '--fail-on', 'failed', '--no-text']).stderr, /Internal server error/)
})

test('a headless run is gated through a pipe', () => {
  const statusOf = (input, limit) => cli(['-', '--fail-on', 'failed,unfinished', '--max-cost', limit], { input }).status
  const [clean, failed] = [headlessRun(), headlessRun({ isError: true })]
  const cutOff = clean.replace(/.*\n$/, '')
  assert.deepEqual(
    [statusOf(clean, '1'), statusOf(clean, '0.005'), statusOf(failed, '1'), statusOf(cutOff, '1')],
    [0, 3, 3, 3],
  )
})

test('--fail-on unfinished catches a run that was cut off', (t) => {
  const logs = projects(t, session().prompt('Go').tool('Read'))
  met(logs, '--fail-on failed')
  unmet(logs, '--fail-on unfinished', /main in session 5e551040: its log ends before it does/)
})

test('--max-cost holds for the chosen sessions together', async (t) => {
  const logs = projects(t, cleanSession()[0], cleanSession()[0])
  const { usd } = (await parse(logs)).cost
  met(logs, `--max-cost $${usd}`)
  unmet(logs, `--max-cost ${usd - 0.0001}`, /2 sessions cost \$0\.\d+, which is over the limit/)
  met(logs, `--max-cost ${usd - 0.0001} --last 1`)
})

test('--max-cost judges a lower bound by its estimate', async (t) => {
  const main = session().prompt('Go').tool('Read').say('word '.repeat(20_000), { output: 1 })
  main.lines.push(main.lines.pop().replace('"stop_reason":"end_turn"', '"stop_reason":null'))
  const logs = projects(t, main)
  const { usd, missingUsd, isLowerBound } = (await parse(logs)).cost
  assert.ok(isLowerBound && missingUsd > 0.1)
  unmet(logs, `--max-cost ${usd + missingUsd / 2}`, /at least \$.*a lower bound, and an estimated \$/)
  met(logs, `--max-cost ${usd + missingUsd * 2}`)
  assert.match(cli([logs]).stdout, /≥\$[\d.]+ \(estimated \$[\d.]+\)/)
})

test('--require-skill asks it of every agent of the type', (t) => {
  const [main] = cleanSession()
  met(projects(t, main), '--require-skill reviewer=style-guide --require-skill reviewer=/shop:style-guide')
  const lax = main.dispatch('reviewer').finish()
  main.dispatch('reviewer').skill('shop:style-guide', { error: 'Unknown skill' }).finish()
  const logs = projects(t, main.say('Done.'))
  const both = new RegExp(
    `met\\n  reviewer #2 \\(${lax.id}\\) .*: its log shows no load of style-guide\\n  reviewer .*: tried to load style-guide, which failed\\n$`,
  )
  unmet(logs, '--require-skill reviewer=style-guide', both)
  unmet(logs, '--require-skill main=style-guide', /main in session .*: its log shows no load/)
})

test('no gate passes on what the logs cannot tell', (t) => {
  const gates = ['--fail-on failed', '--max-cost 100', '--require-skill reviewer=style-guide']
  const [main, reviewer] = cleanSession()
  const logs = projects(t, main)
  met(logs, gates.join(' '))
  unmet(logs, '--require-skill tester=style-guide', /no agent of type tester ran; there were main, reviewer/)
  for (const gate of gates) unmet(logs, `${gate} --project elsewhere`, /no session was chosen/)

  rmSync(join(logs, reviewer.path))
  for (const gate of gates) unmet(logs, gate, /is not met\n.*cannot tell.*transcript is missing/)

  const damaged = projects(t, cleanSession()[0].line('{"type":"assistant",oops}').say('Done.'))
  for (const gate of gates) unmet(damaged, gate, /cannot tell: part of the logs could not be read/)

  const unknown = projects(t, cleanSession({ model: 'house-model' })[0])
  unmet(unknown, '--max-cost 100', /cannot tell: house-model has no price/)
  unmet(unknown, '--fail-on context-full', /the context window of house-model is not known/)
})

test('a gate that is given twice holds both times', (t) => {
  const logs = projects(t, cleanSession()[0])
  unmet(logs, '--max-cost 0.0001 --max-cost 100', /^sidetrace: --max-cost 0.0001 is not met\n.*\n$/)
  unmet(logs, '--max-cost 100 --max-cost 0.0001', /--max-cost 0.0001 is not met/)
  met(logs, '--max-cost 100 --max-cost 50,5')
})

test('a result that holds only totals meets only the gates that totals can settle', (t) => {
  const logs = writeFolder(scratch(t), { 'result.json': headlessRun().trim().split('\n').at(-1) })
  met(logs, '--fail-on failed,interrupted,unfinished,error --max-cost 1')
  for (const kind of ['tool-loop', 'context-full', 'skill-failed', 'compacted', 'cache-rebuild', 'skill-repeated'])
    unmet(logs, `--fail-on ${kind}`, /cannot tell: main .*only totals/)
  unmet(logs, '--fail-on warning', /only totals/)
  met(writeFolder(scratch(t), { 'run.jsonl': headlessRun() }), '--fail-on warning,tool-loop,compacted,skill-failed')
})

test('--max-cost works on a program that always leaves some spend out of its logs', async (t) => {
  const logs = writeFolder(scratch(t), geminiFiles())
  const { usd, missingUsd } = (await parse(logs)).cost
  met(logs, `--max-cost ${usd + 2 * missingUsd}`)
  unmet(logs, `--max-cost ${usd + missingUsd / 2}`, /a lower bound, and an estimated/)
})

test('a crashed run that is named beside a good one is reported, and meets no gate', (t) => {
  const crashed = {
    'empty.jsonl': '',
    'blank.json': '\n',
    'refused.jsonl': 'Invalid API key · Please run /login\n',
    'refused.out': 'Invalid API key',
    'error.json': '{"error":"Invalid API key"}\n',
    'cut-early.jsonl': headlessRun().slice(0, 20),
    'cut-late.jsonl': headlessRun().split('\n')[0].slice(0, -3),
    'folder/run.jsonl': '',
  }
  const folder = writeFolder(scratch(t), { ...crashed, 'good.jsonl': headlessRun(), 'copy.jsonl': headlessRun() })
  const good = join(folder, 'good.jsonl')
  met(good, `${join(folder, 'copy.jsonl')} --fail-on failed`)
  for (const name of Object.keys(crashed).map((path) => path.split('/')[0])) {
    const { status, stderr } = cli([good, join(folder, name), '--max-cost', '5', '--last', '1'])
    assert.deepEqual([status, new RegExp(`not met\\n  cannot tell: .*${name}`).test(stderr)], [3, true], stderr)
  }
  const alone = cli([good, join(folder, 'empty.jsonl')])
  assert.deepEqual([alone.status, /^warning: .*empty.jsonl holds no log/.test(alone.stderr)], [0, true], alone.stderr)
  assert.match(
    cli([good, '-', '--fail-on', 'failed'], { input: '' }).stderr,
    /cannot tell: standard input holds no log/,
  )
})

test('--max-cost respects the total that the program states, unless you have set prices', (t) => {
  const logs = projects(t, session().prompt('Go').say('Done.').costState(9.5))
  unmet(logs, '--max-cost 5', /\$9\.50.*over the limit/)
  met(logs, '--max-cost 10')
  const twoDays = session({ startedAt: '2026-12-01T09:00:00Z' }).prompt('Go').say('Going.')
  twoDays
    .wait(2 * 86_400)
    .prompt('Go on')
    .say('Done.')
    .costState(9.5)
  met(projects(t, twoDays), '--max-cost 5 --since 2026-12-02T12:00Z')
  const prices = JSON.stringify({ prices: { 'claude-opus-4-6': { input: 1, output: 1 } } })
  met(logs, `--max-cost 5 --settings ${join(writeFolder(scratch(t), { 'prices.json': prices }), 'prices.json')}`)
})

test("a crashed run inside a folder of results meets no gate, and an empty file among a program's own logs does", (t) => {
  for (const [name, content] of [
    ['job-2.jsonl', ''],
    ['job-2/run.jsonl', 'Invalid API key · Please run /login\n'],
    ['job-2/run.jsonl', 'API Error: 401 {"type":"error"}\n'],
    ['job-2/result.json', '{\n  "error": {"message": "Invalid API key"}\n}\n'],
    ['job-2/result.json', '{"type":'],
  ]) {
    const results = writeFolder(scratch(t), { 'job-1.jsonl': headlessRun(), [name]: content })
    unmet(results, '--fail-on failed --last 1', new RegExp(`not met\\n  cannot tell: .*/${name} holds no log`))
  }
  const [main] = cleanSession()
  const logs = writeFolder(projects(t, main), {
    '-home-dev-shop/5e551040-0000-4000-8000-00000000dead.jsonl': '',
    '-home-dev-shop/plugin.jsonl': '',
    'loose/rollout-2026-12-01T09-00-00-1.jsonl': '',
    'data/prices.jsonl': '{"plums":3}\n',
  })
  assert.equal(cli([logs, '--fail-on', 'failed']).status, 0)
})

test("a run's failure and its stated cost count though its transcript is read in place of its output", (t) => {
  const logs = (main, result) => {
    const lines = headlessRun({ isError: true }).replaceAll('5e551040-0000-4000-8000-00000000beef', main.sessionId)
    const output = lines.replace('09:00:00', '10:00:00').replace('"total_cost_usd":0.006', result)
    return writeFolder(projects(t, main), { 'run.jsonl': output })
  }
  const stopped = () => session().prompt('Go').tool('Read')
  unmet(logs(stopped(), '"total_cost_usd":0.006'), '--fail-on failed', /main in session 5e551040: failed/)
  unmet(logs(stopped(), '"total_cost_usd":9.5'), '--max-cost 5', /\$9\.50.*over the limit/)
  const resumed = stopped().wait(86_400).prompt('Go on').tool('Read')
  met(logs(resumed, '"total_cost_usd":0.006'), '--fail-on failed')
})

test('a run without times is not left out of a range of dates in silence', (t) => {
  const timeless = headlessRun().trim().split('\n').at(-1).replace('beef', 'cafe')
  const logs = writeFolder(scratch(t), { 'run.jsonl': headlessRun(), 'result.json': timeless })
  unmet(logs, '--max-cost 0.01 --since 2026-01-01', /cannot tell: the dates leave out 1 session whose log has no time/)
  assert.match(cli([logs, '--since', '2026-01-01']).stderr, /^warning: the dates leave out 1 session/m)
  assert.equal(cli([logs, '--max-cost', '0.01', '--since', '2026-01-01', '--project', 'shop']).status, 0)
})

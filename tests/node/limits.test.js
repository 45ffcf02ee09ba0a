/** The windows of usage limits, and the requests in them. */

import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { codexThread } from '../support/limits.js'
import { cli, opened, projects, scratch, shopSession } from '../support/node.js'

const HOUR = 3600
const at = (startedAt, options) => session({ startedAt, billing: { startTokens: 12_000 }, ...options }).prompt('Go')
const fieldsOf = (windows, ...names) => windows.map((window) => names.map((name) => window[name]))

/** One request before the window of 09:00 to 14:00, four in it, a refusal at 11:00, and one request after it. */
function refusedMorning() {
  const main = at('2026-03-03T08:00:00Z', { title: 'Long morning' })
    .say('Early.')
    .wait(2 * HOUR)
    .prompt('More')
  main.tool('Read', { file_path: 'notes.txt' }, { result: 'word '.repeat(20_000) })
  main.dispatch('reviewer', { model: 'claude-haiku-4-5' }).finish()
  main.say('Done.').now = Date.parse('2026-03-03T10:59:58Z')
  main.prompt('More').refused('2026-03-03T14:00:00Z')
  main.wait(600).prompt('Again').refused('2026-03-03T14:00:30Z')
  return main
    .wait(4 * HOUR)
    .prompt('Again')
    .say('Done.')
}

test('a refusal tells of a window, which holds exactly the requests in its span', async (t) => {
  const other = at('2026-03-03T09:30:00Z', { cwd: '/home/dev/bakery' }).say('Done.')
  const refused = refusedMorning()
  const library = await opened(t, projects(t, refused, other, at('2026-03-02T10:00:00Z').say('Done.')))
  const [window, ...rest] = library.limits()
  assert.deepEqual(rest, [])
  assert.deepEqual(
    fieldsOf([window], 'format', 'minutes', 'startedAt', 'resetsAt', 'peakPercent', 'isReached', 'reachedAt')[0],
    [
      'claude-code',
      300,
      '2026-03-03T09:00:30.000Z',
      '2026-03-03T14:00:30.000Z',
      null,
      true,
      '2026-03-03T11:00:00.000Z',
    ],
  )
  assert.deepEqual([window.requests, window.lockedOutMs], [5, (3 * HOUR + 30) * 1000])
  assert.deepEqual(window.sessionIds, [refused.sessionId, other.sessionId])

  const view = library.within({ limit: window.id })
  const { rows, agentTypes } = view.profile()
  assert.deepEqual(view.totals().usage, window.usage)
  assert.ok(Math.abs(rows.reduce((sum, { usd }) => sum + usd, 0) - window.cost.usd) < 1e-9)
  assert.deepEqual(
    agentTypes.map(({ agentType }) => agentType),
    ['main', 'reviewer'],
  )
  assert.throws(() => library.within({ limit: 'none' }), { code: 'bad-input' })
})

test('a lock-out ends when a request is served again', async (t) => {
  const main = at('2026-03-03T10:59:58Z').refused('2026-03-03T14:00:00Z')
  const served = at('2026-03-03T12:00:00Z').say('Paid for in another way.')
  const underWay = at('2026-03-03T10:59:00Z').wait(300).say('Sent before the refusal.')
  const [{ lockedOutMs }] = (await opened(t, projects(t, main, underWay, served))).limits()
  assert.equal(lockedOutMs, HOUR * 1000)
})

test("a refusal's sentence gives its limit and its reset, in the zone that it names", async (t) => {
  const cases = [
    ['2025-07-08T12:30Z', 'Claude AI usage limit reached|1751986800', [300, null, '2025-07-08T15:00']],
    ['2026-02-10T11:30Z', "You've hit your limit · resets 3pm (Europe/Berlin)", [300, null, '2026-02-10T14:00']],
    ['2026-02-22T01:00Z', "You've hit your limit · resets 12pm (Asia/Kolkata)", [10_080, null, '2026-02-22T06:30']],
    // The clocks go forward in between.
    ['2026-03-28T23:30Z', '5-hour limit reached ∙ resets 4:30am (Europe/Berlin)', [300, null, '2026-03-29T02:30']],
    [
      '2026-07-29T05:00Z',
      "You've hit your session limit · resets 12am (America/Denver)",
      [300, null, '2026-07-29T06:00'],
    ],
    [
      '2026-09-01T05:00Z',
      'Opus weekly limit reached ∙ resets Sep 4 at 9am (UTC)',
      [10_080, 'opus', '2026-09-04T09:00'],
    ],
    [
      '2026-12-30T19:00Z',
      "You've hit your weekly limit · resets Jan 2, 7am (Asia/Tokyo)",
      [10_080, null, '2027-01-01T22:00'],
    ],
    ['2026-05-01T10:00Z', '5-hour limit reached ∙ resets 3pm'],
    ['2026-05-02T10:00Z', "You've hit your limit · resets 3pm (Mars/Base)"],
    ['2026-05-03T10:00Z', "You've hit your monthly spend limit · resets 3pm (UTC)"],
    ['2026-05-04T10:00Z', 'API Error: Request rejected (429) · Too many requests'],
  ]
  const quoted = at('2026-05-05T10:00Z').prompt(cases[1][1]).say(cases[1][1])
  const library = await opened(t, projects(t, quoted, ...cases.map(([time, text]) => at(time).apiError(text))))
  assert.deepEqual(
    library.limits().map(({ minutes, limit, resetsAt }) => [minutes, limit, resetsAt.slice(0, 16)]),
    cases.flatMap(([, , window]) => (window ? [window] : [])),
  )
})

test("a family's limit holds only that family's requests, beside the general one", async (t) => {
  const main = at('2026-03-03T09:00:00Z')
  main.dispatch('reviewer', { model: 'claude-sonnet-4-6' }).finish()
  main.refused('2026-03-06T00:00:00Z', 'seven_day_opus').refused('2026-03-07T00:00:00Z', 'seven_day')
  main.refused('2026-04-01T00:00:00Z', 'overage')
  const windows = (await opened(t, projects(t, main))).limits()
  assert.deepEqual(fieldsOf(windows, 'limit', 'requests'), [
    ['opus', 1],
    [null, 2],
  ])
})

test('a headless stream has real readings, also where it logs no times', async (t) => {
  const resetsAt = Date.parse('2026-03-03T14:00:00Z') / 1000
  const reading = (utilization) => ({
    type: 'rate_limit_event',
    rate_limit_info: { status: 'allowed', unifiedWindows: { five_hour: { utilization, resetsAt } } },
  })
  const response = (id) => ({
    type: 'assistant',
    message: { id, model: 'claude-opus-4-6', content: [], usage: { input_tokens: 9, output_tokens: 1 } },
  })
  const events = [{ type: 'system', subtype: 'init' }, response('one'), reading(0.2), response('two'), reading(0.57)]
  const lines = events.map((event, uuid) => `${JSON.stringify({ ...event, uuid: `e${uuid}`, session_id: 'run' })}\n`)
  const library = await opened(t, writeFolder(scratch(t), { 'run.jsonl': lines.join('') }))
  assert.deepEqual(fieldsOf(library.limits(), 'peakPercent', 'isReached', 'requests'), [[57, false, 2]])
})

test('a Codex request is in the window that its own reading names', async (t) => {
  const [first, second] = ['2026-03-03T14:00:00Z', '2026-03-03T14:40:00Z']
  const files = {
    ...codexThread('2026-03-03T10:00:00Z', [
      [0, first],
      [60, '2026-03-03T14:01:10Z'],
      [100, first],
      [98, first],
    ]),
    // Another account, at the same time.
    ...codexThread('2026-03-03T10:01:00Z', [[5, second]]),
    // An API key, which has no limits.
    ...codexThread('2026-03-03T10:02:00Z', [null]),
  }
  const windows = (await opened(t, writeFolder(scratch(t), files))).limits()
  assert.deepEqual(fieldsOf(windows, 'peakPercent', 'isReached', 'requests', 'lockedOutMs'), [
    [100, true, 4, null],
    [5, false, 1, null],
  ])
})

test("each person's limits are their own, and a report without text keeps them", async (t) => {
  const folder = scratch(t)
  const byText = at('2026-03-03T10:00:00Z').say('Done.').apiError("You've hit your limit · resets 2pm (UTC)")
  for (const [owner, main] of Object.entries({ Web: refusedMorning(), API: byText })) {
    writeFileSync(
      join(folder, `${owner}.json`),
      cli([projects(t, main), '--json', '--no-text', '--owner', owner]).stdout,
    )
  }
  assert.deepEqual(fieldsOf((await opened(t, folder)).limits(), 'owner', 'requests'), [
    ['API', 1],
    ['Web', 4],
  ])
})

test('the command explains a window that was reached, and a refusal is one finding', (t) => {
  const logs = projects(t, refusedMorning())
  const run = (...flags) => cli([logs, ...flags], { env: { TZ: 'UTC' } })
  const { stdout } = run('--limits')
  assert.match(
    stdout,
    /Claude Code +5 hours +Mar 3(, 2026)? 09:00 – 14:00 +– +4 +\$\S+ +reached 11:00, locked out for 3h 00m/,
  )
  assert.match(stdout, /Sessions +\S+ "Long morning" 100%\n +Agents +main \d+%, reviewer \d+%[\s\S]*notes\.txt \d+%/)
  assert.match(stdout, /do not publish how they weigh tokens, and use elsewhere counts/)

  const [{ id, usage }] = JSON.parse(run('--limits', '--json').stdout).windows
  assert.deepEqual(JSON.parse(run('--where', `limit=${id}`, '--list', '--json').stdout).usage, usage)
  assert.deepEqual(JSON.parse(run('--limits', '--json', '--since', '2026-03-03 15:00').stdout).windows, [])
  assert.match(run('--where', 'limit=0', '--list').stderr, /--limits lists them/)

  const { findings } = JSON.parse(run('--json').stdout).sessions[0]
  assert.deepEqual(
    fieldsOf(
      findings.filter(({ kind }) => kind === 'usage-limit'),
      'message',
      'timestamp',
    ),
    [['was refused by the five-hour usage limit', '2026-03-03T11:00:00.000Z']],
  )
  assert.equal(run('--fail-on', 'usage-limit').status, 3)
  assert.match(cli([projects(t, shopSession()), '--limits']).stdout, /^These logs state no usage limit/)
})

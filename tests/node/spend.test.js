/** Spend by request: groupings, ranges, branches and pull requests. */

import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { cli, inRoot, opened, projects, randomFrom, scratch } from '../support/node.js'
import { codexFiles, geminiFiles } from '../support/programs.js'

const KEYS = ['day', 'week', 'month', 'project', 'branch', 'pr', 'model', 'program', 'agent-type', 'owner']
const HOUR = 3600

/** Zones whose clocks change on these days: at 02:00, by half an hour, and at midnight. */
const CLOCK_CHANGES = [
  ['Europe/Berlin', '2026-03-29'],
  ['America/New_York', '2026-11-01'],
  ['Australia/Lord_Howe', '2026-10-04'],
  ['America/Santiago', '2026-09-06'],
  ['Asia/Kathmandu', '2026-01-01'],
]

function json(args, env) {
  const { status, stdout, stderr } = cli([...args, '--json'], { env: { TZ: 'UTC', ...env } })
  assert.equal(status, 0, stderr)
  return JSON.parse(stdout)
}

const requestsBy = (library, key, options) =>
  Object.fromEntries(library.spend({ by: [key], ...options }).rows.map((row) => [row[key], row.requests]))

function assertNear(actual, expected, message) {
  assert.ok(Math.abs(actual - expected) < 1e-9, `${message}: ${actual} is not ${expected}`)
}

function assertAddsUp(parts, whole, message) {
  const total = (amountOf) => parts.reduce((sum, part) => sum + amountOf(part), 0)
  for (const [name, count] of Object.entries(whole.usage)) {
    assert.equal(
      total(({ usage }) => usage[name]),
      count,
      `${message}: ${name}`,
    )
  }
  assertNear(
    total(({ cost }) => cost.usd),
    whole.cost.usd,
    message,
  )
}

/** Numbers from 0 up to a limit, the same for the same seed. */
/** Sessions of random work in the four days around `day`. */
function randomSessions(random, day) {
  const pick = (...choices) => choices[random(choices.length)]
  return Array.from({ length: 6 }, (_, number) => {
    const startedAt = new Date(Date.parse(day) + (random(72 * HOUR) - 48 * HOUR) * 1000).toISOString()
    const main = session({
      startedAt,
      cwd: pick('/work/shop', '/work/bakery'),
      billing: { startTokens: 12_000 },
    }).prompt('Go')
    const steps = [
      () => main.tool('Read', { file_path: 'notes.txt' }, { result: 'word '.repeat(random(3000)) }),
      () =>
        main
          .say('Done.')
          .wait(random(9 * HOUR))
          .prompt('More'),
      () => main.checkout(pick('main', 'gift-wrap', 'refunds', 'HEAD')),
      () => main.pullRequest(10 * number + 1 + random(3), { isCreated: pick(true, false) }),
      () =>
        main
          .dispatch(pick('reviewer', 'builder'))
          .tool('Bash', { command: 'make' }, { seconds: random(HOUR) })
          .finish(),
      () => Object.assign(main, { model: pick('claude-opus-4-6', 'claude-haiku-4-5', 'unknown-model') }),
      () => random(4) === 0 && main.compact(),
    ]
    for (let step = 0; step < 25; step++) pick(...steps)()
    return main.say('Done.')
  })
}

/** Worked out from the lines themselves. */
function requestsByDay(sessions, timeZone) {
  const dayOf = new Intl.DateTimeFormat('sv-SE', { timeZone })
  const days = {}
  for (const [path, text] of sessions.flatMap((main) => Object.entries(main.files()))) {
    const records = path.endsWith('.jsonl')
      ? text
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : []
    for (const { timestamp } of records.filter(({ type }) => type === 'assistant')) {
      const day = dayOf.format(new Date(timestamp))
      days[day] = (days[day] ?? 0) + 1
    }
  }
  return days
}

for (const [seed, [timeZone, day]] of CLOCK_CHANGES.entries()) {
  test(`every grouping, and any two ranges that meet, add up around ${day} in ${timeZone}`, async (t) => {
    const random = randomFrom(seed + 1)
    const sessions = randomSessions(random, day)
    const others = writeFolder(scratch(t), { ...codexFiles(), ...geminiFiles() })
    const library = await opened(t, [projects(t, ...sessions), others])
    const whole = library.totals()

    for (const by of [...KEYS.map((key) => [key]), ...KEYS.map((key) => [key, KEYS[random(KEYS.length)]])]) {
      const spend = library.spend({ by, timeZone })
      assertAddsUp(spend.rows, whole, by.join())
      assertAddsUp([spend], whole, by.join())
    }

    const sessionIds = sessions.map(({ sessionId }) => sessionId)
    const days = requestsByDay(sessions, timeZone)
    assert.deepEqual(requestsBy(library, 'day', { sessionIds, timeZone }), days)
    for (const [one, requests] of Object.entries(days)) {
      assert.equal(
        library.spend({ by: [], sessionIds, since: one, until: one, timeZone }).usage.requests,
        requests,
        one,
      )
    }

    const times = sessions.flatMap(({ lines }) => lines.flatMap((line) => JSON.parse(line).timestamp ?? []))
    const dayAfter = new Date(Date.parse(day) + 24 * HOUR * 1000).toISOString().slice(0, 10)
    const moments = Array.from({ length: 6 }, () => times[random(times.length)])
    for (const [until, since] of [[day, dayAfter], ...moments.map((moment) => [moment, moment])]) {
      const views = [library.within({ until, timeZone }), library.within({ since, timeZone })]
      assertAddsUp(
        views.map((view) => view.totals()),
        whole,
        `totals at ${since}`,
      )
      assertAddsUp(
        views.flatMap((view) => view.summaries),
        whole,
        `summaries at ${since}`,
      )
      assertAddsUp(
        views.flatMap((view) => view.spend({ by: ['model'] }).rows),
        whole,
        `rows at ${since}`,
      )
      for (const view of views) {
        const explained = view.profile().rows.reduce((sum, { usd }) => sum + usd, 0)
        assertNear(explained, view.totals().cost.usd, `profile at ${since}`)
        assertNear(view.overview().cost.usd, view.totals().cost.usd, `overview at ${since}`)
      }
    }

    for (const key of ['branch', 'pr', 'model', 'agent-type']) {
      for (const row of library.spend({ by: [key] }).rows) {
        const view = library.within({ where: { [key]: row[key] } })
        assertAddsUp(view.summaries, row, `${key} ${row[key]}`)
        assert.equal(view.summaries.length, row.sessions)
      }
    }
  })
}

/** Two requests on the first of March, and three on the second. */
function overnight(options) {
  const main = session({ title: 'Overnight', startedAt: '2026-03-01T22:00:00Z', ...options }).prompt('Go')
  return main
    .tool('Read')
    .say('Done.')
    .wait(3 * HOUR)
    .prompt('More')
    .tool('Read')
    .tool('Read')
    .say('Done.')
}

test('a range counts only its own requests, and a session that crosses its edge shows both figures', (t) => {
  const logs = projects(t, overnight())
  const whole = json([logs, '--list'])
  const { summaries, usage, cost } = json([logs, '--list', '--since', '2026-03-02'])
  assert.deepEqual([usage.requests, summaries[0].usage.requests, summaries[0].whole.usage.requests], [3, 3, 5])
  assert.deepEqual([whole.summaries[0].whole, summaries[0].whole.cost], [null, whole.cost])
  assertNear(json([logs, '--profile', '--since', '2026-03-02']).cost.usd, cost.usd, 'profile')
  assert.equal(json([logs, '--since', '2026-03-02']).usage.requests, 5, 'a report holds sessions whole')

  const run = (...flags) => cli([logs, '--since', '2026-03-02', ...flags], { env: { TZ: 'UTC' } })
  assert.match(run('--list').stdout, new RegExp(`\\$${cost.usd.toFixed(2)} of \\$${whole.cost.usd.toFixed(2)}`))
  assert.equal(run('--max-cost', (cost.usd + 0.001).toFixed(4)).status, 0)
  assert.equal(run('--max-cost', (cost.usd - 0.001).toFixed(4)).status, 3)
})

test('a session that rested through a range is not in it, and one that failed in it is', (t) => {
  const rested = session({ title: 'Rested', startedAt: '2026-03-01T10:00:00Z' }).prompt('Go').say('Done.')
  rested
    .wait(48 * HOUR)
    .prompt('More')
    .say('Done.')
  const failed = session({ title: 'Failed', startedAt: '2026-03-02T10:00:00Z' }).prompt('Go').apiError()
  const { summaries } = json([projects(t, rested, failed), '--list', '--since', '2026-03-02', '--until', '2026-03-02'])
  assert.deepEqual(
    summaries.map(({ title }) => title),
    ['Failed'],
  )
})

test("--by takes days from the user's zone, and names a week by its Monday", (t) => {
  const logs = projects(t, overnight())
  const rows = (key, TZ) => json([logs, '--by', key], { TZ }).rows.map((row) => [row[key], row.requests])
  assert.deepEqual(rows('day', 'UTC'), [
    ['2026-03-01', 2],
    ['2026-03-02', 3],
  ])
  assert.deepEqual(rows('day', 'America/Chicago'), [['2026-03-01', 5]])
  assert.deepEqual(rows('week', 'UTC'), [
    ['2026-02-23', 2],
    ['2026-03-02', 3],
  ])
  assert.deepEqual(rows('month', 'UTC'), [['2026-03', 5]])
  const { stdout } = cli([logs, '--by', 'Day, model'], { env: { TZ: 'UTC' } })
  assert.match(stdout, /^DAY +MODEL +SESSIONS +REQUESTS.*\n2026-03-01 +claude-opus-4-6 +1 +2 /)
})

test('a request belongs to the branch that it was made on', async (t) => {
  const main = session().prompt('Go').tool('Bash').checkout('gift-wrap').tool('Edit')
  main.dispatch('reviewer').finish()
  main.checkout('HEAD').tool('Bash').checkout('').say('Done.')
  const logs = projects(t, main)
  assert.deepEqual(requestsBy(await opened(t, logs), 'branch'), { main: 1, 'gift-wrap': 3, null: 2 })
  assert.equal(json([logs, '--list', '--where', 'branch=gift-wrap']).usage.requests, 3)
  assert.equal(json([logs, '--list', '--where', 'branch=-']).usage.requests, 2)
  assert.equal(
    json([logs, '--by', 'model', '--where', 'branch=gift-wrap', '--where', 'agent-type=main']).usage.requests,
    2,
  )
})

test('a missing transcript makes a lower bound of the branch that it was started on, and of no other', async (t) => {
  const main = session().prompt('Go').tool('Read').checkout('gift-wrap')
  const lost = main.dispatch('reviewer').finish()
  const { [lost.path]: _, ...files } = main.checkout('main').wait(60).say('Done.').files()
  const library = await opened(t, writeFolder(scratch(t), files))
  const { rows } = library.spend({ by: ['branch'] })
  assert.deepEqual(Object.fromEntries(rows.map(({ branch, cost }) => [branch, cost.isLowerBound])), {
    main: false,
    'gift-wrap': true,
  })
  assert.equal(library.within({ where: { project: main.cwd } }).summaries[0].whole, null)
})

test('a pull request holds the work on the branch that it was made on, in every session of the project', async (t) => {
  const on = (branch, day, options) =>
    session({ branch, startedAt: `2026-03-0${day}T09:00:00Z`, ...options }).prompt('Go')
  const library = await opened(
    t,
    projects(
      t,
      on('gift-wrap', 1).say('Prepared.'),
      on('main', 2).tool('Read').checkout('gift-wrap').pullRequest(1).checkout('main').say('Done.'),
      on('gift-wrap', 3).pullRequest(2).say('The name is used again.'),
      on('gift-wrap', 4).say('Follow-up.'),
      on('gift-wrap', 4, { cwd: '/home/dev/bakery' }).say('Another project.'),
      on('refunds', 5).pullRequest(3, { isCreated: false }).say('Only linked.'),
      on('refunds', 6).say('A link does not say whose branch this is.'),
      on('main', 7).pullRequest(4).say('Main is no branch of its own.'),
    ),
  )
  const expected = { 'acme/shop#1': 2, 'acme/shop#2': 3, 'acme/shop#3': 2, 'acme/shop#4': 2, null: 4 }
  assert.deepEqual(requestsBy(library, 'pr'), expected)
  const prepared = library.summaries.at(-1).id
  assert.deepEqual(requestsBy(library, 'pr', { sessionIds: [prepared] }), { 'acme/shop#1': 1 })
})

test('a wrong key or date gets a message that lists the right ones', async (t) => {
  const logs = projects(t, overnight())
  const refusal = (...flags) => {
    const { status, stderr } = cli([logs, ...flags])
    assert.equal(status, 2, stderr)
    return stderr
  }
  assert.match(refusal('--by', 'day,colour'), new RegExp(`${KEYS.join(', ')}.*not "colour"`))
  assert.match(refusal('--where', 'colour=red'), /branch, pr, model.*not "colour=red"/)
  assert.match(refusal('--by', 'day', '--since', '2026-02-30'), /such as 2026-03-01.*not "2026-02-30"/)
  assert.match(refusal('--by', 'day', '--profile'), /not both/)

  const library = await opened(t, logs)
  assert.throws(() => library.spend({ by: ['colour'] }), { code: 'bad-input', message: /day, week, month/ })
  assert.throws(() => library.spend({ by: ['day'], since: 'soon' }), { code: 'bad-input', message: /2026-03-01/ })
  assert.throws(() => library.spend({ by: ['day'], timeZone: 'Mars/Base' }), { code: 'bad-input' })
})

test("a folder of a team's reports is grouped by owner, and by stand-ins where there is no text", async (t) => {
  const folder = scratch(t)
  const save = (name, owner, ...sessions) => {
    const { stdout, stderr } = cli([projects(t, ...sessions), '--json', '--no-text', '--owner', owner])
    assert.equal(stderr, '')
    assert.doesNotMatch(stdout, /gift-wrap|acme|dev.shop/)
    writeFileSync(join(folder, name), stdout)
  }
  const early = overnight({ branch: 'gift-wrap' })
  save('web-1.json', 'Web team', early)
  save('web-2.json', 'Web team', early, overnight())
  save('api.json', 'API team', overnight({ branch: 'gift-wrap' }).pullRequest(7))

  const library = await opened(t, folder)
  assert.deepEqual(requestsBy(library, 'owner'), { 'Web team': 10, 'API team': 6 })
  assert.deepEqual(Object.values(requestsBy(library, 'project')), [16])
  assert.deepEqual(Object.values(requestsBy(library, 'branch')), [11, 5])
  assert.match(Object.keys(requestsBy(library, 'pr'))[0], /#7$/)
  assert.equal(library.spend({ by: ['day'], since: '2026-03-02', timeZone: 'UTC' }).usage.requests, 10)
  assert.match(cli([folder, '--list']).stdout, /OWNER[\s\S]*API team/)
})

test('a report from before recordings is grouped and cut by its own requests', async (t) => {
  const library = await opened(t, inRoot('tests/fixtures/saved/9e29f3c/report.json'))
  const whole = library.totals()
  for (const key of KEYS) assertAddsUp(library.spend({ by: [key] }).rows, whole, key)
  const { startedAt, endedAt } = library.summaries.find(({ usage }) => usage.requests > 3)
  const middle = (Date.parse(startedAt) + Date.parse(endedAt)) / 2
  const halves = [library.within({ until: middle }), library.within({ since: middle })]
  assert.ok(halves.every((half) => half.summaries.some(({ whole }) => whole)))
  assertAddsUp(
    halves.map((half) => half.totals()),
    whole,
    'halves',
  )
  for (const half of halves) assertNear(half.profile().cost.usd, half.totals().cost.usd, 'profile')
})

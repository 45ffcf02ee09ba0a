/** What the command reads, and which sessions it chooses. */

import assert from 'node:assert/strict'
import { mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { homeEnv } from '../support/home.js'
import { cli, projects, scratch, shopSession } from '../support/node.js'

const titled = (title, options) =>
  session({ title, ...options })
    .prompt('Go')
    .say('Done.')

function titles(args, options) {
  const { status, stdout, stderr } = cli([...args, '--list', '--json'], options)
  assert.equal(status, 0, stderr)
  return JSON.parse(stdout).summaries.map(({ title }) => title)
}

test('--since and --until take days, times and ages, in the local time zone', (t) => {
  const ago = (days) => new Date(Date.now() - days * 86_400_000).toISOString()
  const logs = projects(
    t,
    titled('first', { startedAt: '2020-03-01T10:00:00Z' }),
    titled('overnight', { startedAt: '2020-03-02T23:00:00Z' }).wait(7200).prompt('More').say('Done.'),
    titled('last month', { startedAt: ago(30) }),
    titled('this week', { startedAt: ago(3) }),
  )
  const chosen = (flags, TZ = 'UTC') => titles([logs, ...flags.split(' ')], { env: { TZ } })
  assert.deepEqual(chosen('--since 7d'), ['this week'])
  assert.deepEqual(chosen('--since 6w --until 96h'), ['last month'])
  assert.deepEqual(chosen('--until 2020-03-01'), ['first'])
  assert.deepEqual(chosen('--since 2020/3/3 --until 20200303'), ['overnight'])
  assert.deepEqual(chosen('--until 2020-03-02', 'Asia/Tokyo'), ['first'])
  assert.deepEqual(chosen('--since 2020-03-01T11:30+02:00 --until 2020-03-02T22:59'), ['first'])
  assert.deepEqual(chosen('--since yesterday'), [])

  const until = (time) => titles([logs, '--until', time], { env: { TZ: 'UTC' } })
  assert.deepEqual(until('2020-03-01 9:30'), [])
  assert.deepEqual(until('2020-03-01 10:30'), ['first'])
})

test('--project and --last choose sessions for every output', (t) => {
  const cwd = realpathSync(scratch(t))
  const [old, recent, other] = [
    titled('old', { cwd: join(cwd, 'Shop'), startedAt: '2026-01-01T00:00:00Z' }),
    titled('recent', { cwd: join(cwd, 'Shop/api'), startedAt: '2026-01-02T00:00:00Z' }),
    titled('other', { cwd: join(cwd, 'Shop-2'), startedAt: '2026-01-03T00:00:00Z' }),
  ]
  const logs = projects(t, old, recent, other)
  mkdirSync(join(cwd, 'Shop'))
  assert.deepEqual(titles([logs, '--project', 'shop']), ['other', 'recent', 'old'])
  assert.deepEqual(titles([logs, '--project', '.'], { cwd: join(cwd, 'Shop') }), ['recent', 'old'])
  assert.deepEqual(titles([logs, '--last', '2']), ['other', 'recent'])

  const choice = [logs, '--project', 'shop/', '--last', '1']
  const report = JSON.parse(cli([...choice, '--json', '--agents-csv', join(cwd, 'a.csv')]).stdout)
  assert.deepEqual([report.sessions.map(({ title }) => title), report.usage.requests], [['recent'], 1])
  const outputs = [[], ['--search', 'Done', '--json'], ['--transcript', 'main']].map(
    (view) => cli([...choice, ...view]).stdout,
  )
  for (const output of [readFileSync(join(cwd, 'a.csv'), 'utf8'), ...outputs])
    assert.deepEqual([...new Set(output.match(/5e551040[\da-f-]+/g))], [recent.sessionId])
  const { rows } = JSON.parse(cli([...choice, '--profile', '--json']).stdout)
  assert.ok(Math.abs(rows.reduce((sum, { usd }) => sum + usd, 0) - report.cost.usd) < 1e-9)
})

test('flags that choose nothing say so, and are no failure', (t) => {
  const { status, stdout, stderr } = cli([projects(t, shopSession()), '--project', 'elsewhere', '--json'])
  assert.deepEqual([status, JSON.parse(stdout).sessions], [0, []])
  assert.match(stderr, /No session was chosen out of 1/)
})

test('- reads a log or a saved report from standard input', (t) => {
  const main = titled('piped')
  assert.deepEqual(titles(['-'], { input: main.files()[main.path] }), ['piped'])
  assert.deepEqual(titles(['-'], { input: cli([projects(t, main), '--json']).stdout }), ['piped'])
  for (const input of ['', 'just some words\n']) {
    const { status, stderr } = cli(['-'], { input })
    assert.deepEqual([status, /^sidetrace: /.test(stderr)], [1, true])
  }
})

test('--home reads and names the usual folders, and nothing is read without it', (t) => {
  const [home, moved] = [scratch(t), scratch(t)]
  const env = homeEnv(home)
  assert.match(
    cli(['--home'], { env }).stderr,
    /--home found none of .*\.claude, .*\.codex, .*\.gemini, .*\.copilot, .*\.pi.agent, .*opencode\.$/m,
  )
  writeFolder(join(home, '.claude/projects'), titled('at home').files())
  writeFolder(join(moved, 'projects'), titled('moved').files())

  assert.equal(cli(['--home'], { env }).stderr, `Reading ${join(home, '.claude')}\n`)
  assert.deepEqual(titles(['--home'], { env }), ['at home'])
  assert.deepEqual(titles(['--home'], { env: { ...env, CLAUDE_CONFIG_DIR: moved } }), ['moved'])
  mkdirSync(join(moved, '.gemini'))
  const { stderr } = cli(['--home'], { env: { ...env, CODEX_HOME: moved, GEMINI_CLI_HOME: moved } })
  assert.equal(stderr, `Reading ${[join(home, '.claude'), moved, join(moved, '.gemini')].join(', ')}\n`)

  const bare = cli(['--list'], { env })
  assert.deepEqual([bare.status, bare.stdout], [2, ''])
  assert.match(bare.stderr, /Name a folder of logs.*--home/)
})

test('a leading ~ is the home folder in every path', (t) => {
  const home = writeFolder(scratch(t), { 'settings.json': '{ "windowTokens": 20000 }' })
  writeFolder(join(home, 'logs'), titled('at home').files())
  assert.equal(
    cli(['~/logs', '--settings=~/settings.json', '--agents-csv', '~\\a.csv'], { env: homeEnv(home) }).stderr,
    '',
  )
  assert.match(readFileSync(join(home, 'a.csv'), 'utf8'), /,20000,setting,/)
})

test('--keep holds on to sessions whose logs are deleted', (t) => {
  const [gone, added] = [titled('gone', { startedAt: '2026-01-01T00:00:00Z' }), titled('added')]
  const [logs, kept] = [projects(t, gone), join(scratch(t), 'kept')]
  assert.deepEqual(titles([logs, '--keep', kept]), ['gone'])
  rmSync(join(logs, gone.path))
  writeFolder(logs, filesOf(added))
  assert.match(cli([logs, '--keep', kept, '--list']).stdout, /added\n.* logs gone +gone\n/)
  assert.deepEqual(titles(['--keep', kept]), ['added', 'gone'])
  assert.match(cli([logs, '--keep', kept, '--search', 'Go']).stderr, /1 session could not be searched/)

  const { status, stderr } = cli([logs, '--keep', join(logs, added.path)])
  assert.deepEqual([status, /^sidetrace: /.test(stderr)], [1, true])
})

test('a terminal is shown how far a load is, and a pipe is not', (t) => {
  const logs = projects(t, shopSession())
  const preload = join(writeFolder(scratch(t), { 'tty.cjs': 'process.stderr.isTTY = true' }), 'tty.cjs')
  const { stderr } = cli([logs], { env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, TERM: 'xterm' } })
  assert.match(stderr, /Reading 5 of 5 files, 100% of \d+ kB\r/)
  assert.ok(stderr.endsWith('\r\x1b[K'))
  assert.equal(cli([logs]).stderr, '')
})

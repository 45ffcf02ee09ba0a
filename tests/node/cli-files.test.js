/** What the command writes, and what it must never write over. */

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  chmodSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { writeFolder } from '../support/folder.js'
import { CLI, cli, inRoot, opened, projects, scratch, shopSession, startCli, until } from '../support/node.js'

const onUnix = { skip: process.platform === 'win32' }

function assertSpared(args, target, reason) {
  const before = readFileSync(target)
  const { status, stderr } = cli([...args, target])
  assert.deepEqual([status, readFileSync(target).equals(before)], [1, true], target)
  assert.match(stderr, reason)
}

test('an export never replaces a log, whether or not it is being read', (t) => {
  const [main, other] = [shopSession(), shopSession()]
  const [logs, elsewhere, out] = [projects(t, main), projects(t, other), scratch(t)]
  const log = other.files()[other.path]
  assertSpared([logs, '--html'], join(logs, main.path), /--html would replace .*, which is an input/)
  assertSpared([logs, '--otlp'], join(elsewhere, other.path), /which is a log/)
  assertSpared(
    [logs, '--trace'],
    join(
      elsewhere,
      Object.keys(other.files()).find((path) => path.endsWith('.meta.json')),
    ),
    /is a log/,
  )
  writeFolder(out, { 'renamed.txt': log, 'empty.jsonl': '', 'saved.json': cli([elsewhere, '--json']).stdout })
  writeFileSync(join(out, 'old.jsonl.gz'), gzipSync(log))
  for (const name of readdirSync(out)) assertSpared([logs, '--html'], join(out, name), /is a log or a saved report/)

  cpSync(inRoot('tests/fixtures/massgen'), join(out, 'run'), { recursive: true })
  const status = readdirSync(join(out, 'run'), { recursive: true }).find((path) => path.endsWith('status.json'))
  assertSpared([logs, '--trace'], join(out, 'run', status), /is a log/)
})

test('an export never replaces another input or a read-only file, under any name', onUnix, (t) => {
  const main = shopSession()
  const [logs, out] = [projects(t, main), writeFolder(scratch(t), { 'settings.json': '{}', 'locked.csv': 'old' })]
  const at = (name) => join(out, name)
  symlinkSync(join(logs, main.path), at('link.html'))
  linkSync(join(logs, main.path), at('twin.html'))
  chmodSync(at('locked.csv'), 0o444)
  assert.equal(cli([logs, '--html', at('page.html')]).status, 0)
  for (const name of ['link.html', 'twin.html']) assertSpared([logs, '--html'], at(name), /is an input/)
  assertSpared([at('page.html'), '--html'], at('page.html'), /is an input/)
  assertSpared([logs, '--settings', at('settings.json'), '--trace'], at('settings.json'), /is an input/)
  assertSpared([logs, '--html', at('new.html'), '--agents-csv'], at('locked.csv'), /is read-only/)
  assert.ok(!existsSync(at('new.html')))
})

test('each export replaces its own earlier file, also inside the folder that is read', async (t) => {
  const logs = projects(t, shopSession())
  const names = { html: 'a.html', otlp: 'a.jsonl', trace: 'a.json', 'agents-csv': 'a.csv' }
  const flags = Object.entries(names).flatMap(([format, name]) => [`--${format}`, join(logs, name)])
  const library = await opened(t, logs)
  const expected = [library.export('otlp'), library.export('otlp', { includeText: true })]
  for (const [at, more] of [[], ['--include-text']].entries()) {
    const { status, stderr } = cli([logs, ...flags, ...more])
    assert.equal(status, 0, stderr)
    assert.equal(readFileSync(join(logs, 'a.jsonl'), 'utf8'), expected[at])
    assert.equal(expected[at].includes('Review the cart'), at === 1)
  }
})

test('Ctrl+C during an export leaves the old file and no copy', onUnix, (t) => {
  const [logs, out] = [projects(t, shopSession()), writeFolder(scratch(t), { 'run.html': 'old' })]
  // The signal comes when the copy is whole, and the next step would be to put it in place.
  const source = "require('node:fs').fsyncSync = () => process.kill(process.pid, 'SIGINT')"
  const preload = join(writeFolder(scratch(t), { 'interrupt.cjs': source }), 'interrupt.cjs')
  const { signal } = cli([logs, '--html', join(out, 'run.html')], { env: { NODE_OPTIONS: `--require ${preload}` } })
  assert.deepEqual(
    [signal, readdirSync(out), readFileSync(join(out, 'run.html'), 'utf8')],
    ['SIGINT', ['run.html'], 'old'],
  )
})

test('--watch goes on when an export cannot be written, and writes it at the next change', async (t) => {
  const main = shopSession()
  const [logs, target] = [projects(t, main), join(scratch(t), 'agents.csv')]
  mkdirSync(target)
  const watching = startCli(t, [logs, '--watch', '--list', '--json', '--agents-csv', target])
  const [complaint] = await once(watching.stderr, 'data')
  assert.match(String(complaint), /cannot write .*agents\.csv/)
  rmSync(target, { recursive: true })
  main.dispatch('latecomer').finish()
  writeFolder(logs, main.files())
  await until(() => existsSync(target) && readFileSync(target, 'utf8').includes('latecomer'))
  assert.equal(watching.exitCode, null)
})

test('a reader that has left ends the output quietly, and hides no gate', async (t) => {
  const logs = projects(t, shopSession().line('not json'))
  for (const [args, closed, status] of [
    [['--help'], 'stdout', 0],
    [[logs, '--json'], 'stdout', 0],
    [[logs, '--json', '--watch'], 'stdout', 0],
    [[logs], 'stderr', 0],
    [['--mistyped'], 'stderr', 2],
    [[logs, '--fail-on', 'failed'], 'stdout', 3],
  ]) {
    const child = spawn(process.execPath, [CLI, ...args])
    child[closed].destroy()
    const said = (await child[closed === 'stdout' ? 'stderr' : 'stdout'].toArray()).join('')
    await until(() => child.exitCode !== null)
    assert.equal(child.exitCode, status, args.join(' '))
    assert.doesNotMatch(said, /EPIPE|cannot write/)
  }
})

test('a settings error names its key', (t) => {
  const logs = projects(t, shopSession())
  for (const [settings, key] of [
    [{ prices: { mine: { input: '3', output: 15 } } }, 'prices.mine.input'],
    [{ prices: { mine: { input: 3, output: 15, cacheRead: -1 } } }, 'prices.mine.cacheRead'],
    [{ windows: { mine: 0 } }, 'windows.mine'],
    [{ windowTokens: '200k' }, 'windowTokens'],
    [{ tiers: [1, 2] }, 'tiers'],
    [{ windowToken: 5 }, 'windowToken'],
  ]) {
    const file = join(writeFolder(scratch(t), { 'a.json': JSON.stringify(settings) }), 'a.json')
    const { status, stderr } = cli([logs, '--settings', file])
    assert.deepEqual([status, stderr.includes(key)], [1, true], stderr)
  }
})

test('an archive that was not opened is named, and is no success', (t) => {
  const folder = writeFolder(scratch(t), { 'logs.zip': 'PK' })
  const { status, stderr } = cli([folder])
  assert.deepEqual([status, /^sidetrace: .*logs\.zip: /.test(stderr)], [1, true], stderr)
})

/** The first minute with the command, and input as shells give it. */

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { headlessRun } from '../support/headless.js'
import { homeEnv } from '../support/home.js'
import { CLI, cli, projects, scratch, shopSession } from '../support/node.js'

function bareInTerminal(t, home, cwd) {
  const preload = join(writeFolder(scratch(t), { 'tty.cjs': 'process.stdout.isTTY = true' }), 'tty.cjs')
  return cli([], { cwd, env: { ...homeEnv(home), NODE_OPTIONS: `--require ${JSON.stringify(preload)}` } })
}

test('bare sidetrace names the folders that exist, and commands that work on them', (t) => {
  const [home, cwd] = [scratch(t), scratch(t)]
  assert.match(bareInTerminal(t, home, cwd).stdout, /None of the usual[\s\S]*sidetrace PATH/)

  writeFolder(join(home, '.claude/projects'), shopSession({ startedAt: new Date().toISOString() }).files())
  writeFolder(join(cwd, '.massgen'), { 'notes.txt': '' })
  const { status, stdout, stderr } = bareInTerminal(t, home, cwd)
  assert.deepEqual([status, stderr], [0, ''])
  assert.ok(stdout.includes(`Claude Code  ${join(home, '.claude')}\n`), stdout)
  assert.match(stdout, /MassGen +\.massgen/)
  assert.doesNotMatch(stdout, /Codex|gift/)
  const commands = [...stdout.matchAll(/^ {2}sidetrace (--home.*?) {2}/gm)].map(([, args]) => args.split(' '))
  assert.equal(commands.length, 2)
  for (const args of commands) assert.match(cli(args, { cwd, env: homeEnv(home) }).stdout, /\$\d/)
})

test('notices are summed up in one line, errors are not, and --notices lists them all', (t) => {
  const mains = Array.from({ length: 3 }, () => session().prompt('Go'))
  const agents = mains.map((main) => main.dispatch('reviewer').finish())
  const logs = projects(t, ...mains, session().prompt('Go').line('not json').say('Done.'))
  for (const agent of agents) rmSync(join(logs, agent.path))
  assert.match(
    cli([logs]).stderr,
    /^error: .*line was skipped\.\n3 notices: missing transcript \(3\)\. --notices lists them\.\n$/,
  )
  assert.match(cli([logs, '--notices']).stderr, /^error: .*\n(warning: .*transcript is missing.*\n){3}$/)
})

test('a pipe is read under any of its names', { skip: process.platform === 'win32' }, (t) => {
  const cwd = writeFolder(scratch(t), { 'run.jsonl': headlessRun() })
  const inShell = (script) => {
    const run = `run() { "${process.execPath}" "${CLI}" --json "$@"; }; ${script}`
    const { status, stdout, stderr } = spawnSync('bash', ['-c', run], { cwd, encoding: 'utf8', timeout: 120_000 })
    assert.equal(status, 0, `${script}: ${stderr}`)
    return JSON.parse(stdout).usage
  }
  const expected = inShell('run run.jsonl')
  assert.equal(expected.outputTokens, 200)
  for (const script of [
    'cat run.jsonl | run /dev/stdin',
    'run /dev/stdin < run.jsonl',
    'run <(cat run.jsonl)',
    'run <(gzip -c run.jsonl) <(cat run.jsonl)',
    'run /dev/fd/5 5< run.jsonl',
    'mkfifo pipe; cat run.jsonl > pipe & run pipe',
  ])
    assert.deepEqual(inShell(script), expected, script)
})

test('a settings file is read as Windows saves it', (t) => {
  const logs = projects(t, session({ model: 'house-model' }).prompt('Go').say('Done.'))
  const text = '\ufeff{\r\n  "prices": { "house-model": { "input": 0, "output": 5000 } }\r\n}\r\n'
  const file = join(scratch(t), 'settings.json')
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    writeFileSync(file, bytes)
    assert.match(cli([logs, '--settings', file]).stdout, /\$1\.00/)
    assert.equal(cli(['statusline', '--settings', file], { input: '{}', env: homeEnv(scratch(t)) }).stderr, '')
  }
})

/** Runs the samples in the README and the docs. The HTML one is run with the packed package, in a browser. */

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { demo } from '../../www/demo/index.js'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { headlessRun } from '../support/headless.js'
import { homeEnv } from '../support/home.js'
import { cli, inRoot, samples, scratch, shopSession, startCli, until } from '../support/node.js'
import { chat, storageFiles } from '../support/opencode.js'
import { codexFiles, geminiFiles, PI_AND_COPILOT_FILES } from '../support/programs.js'

const PAGES = [
  'README.md',
  'SKILL.md',
  ...readdirSync(inRoot('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]
const all = (language) => PAGES.flatMap((page) => samples(page, language))

/** Some samples ask about the last week. */
function yesterdays(files) {
  const day = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10)
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll('2026-12-01', day)]))
}

/** A project with the package installed, and logs under each name that a sample uses. */
function project(t) {
  const folder = realpathSync(scratch(t))
  const main = shopSession({ cwd: folder, startedAt: new Date(Date.now() - 3_600_000).toISOString() })
  for (const name of ['logs', 'home/.claude/projects']) writeFolder(join(folder, name), main.files())
  const alone = session().prompt('Go').skill('changelog').say('Done.')
  writeFolder(folder, { 'session.jsonl': alone.files()[alone.path], 'run.jsonl': headlessRun() })
  writeFolder(join(folder, 'home'), yesterdays({ ...codexFiles(), ...geminiFiles(), ...PI_AND_COPILOT_FILES }))
  writeFolder(join(folder, 'home/.local/share/opencode'), storageFiles(chat(1)))
  cpSync(join(folder, 'home/.codex'), join(folder, 'codex-home'), { recursive: true })
  cpSync(inRoot('tests/fixtures/massgen'), join(folder, 'path/to/project'), { recursive: true })
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(inRoot(''), join(folder, 'node_modules/sidetrace'))
  return folder
}

test('every JavaScript sample runs', (t) => {
  const cwd = project(t)
  assert.ok(all('js').length >= 5)
  for (const source of all('js')) {
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', source], {
      cwd,
      encoding: 'utf8',
    })
    assert.deepEqual([status, stderr, stdout.includes('undefined')], [0, '', false], source)
  }
})

/** The arguments of each `sidetrace` command in the shell samples. */
function commandsOf(sources) {
  const lines = sources.flatMap((sample) => sample.match(/(?<=^sidetrace ).*?(?= *(#|$))/gm) ?? [])
  return lines.map((line) => line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', '')))
}

/** Gives what the command printed. */
function run(args, cwd) {
  const { status, stdout, stderr } = cli(args, { cwd, env: homeEnv(join(cwd, 'home')) })
  assert.deepEqual([status, stderr.replace(/^Reading .*\n/, '')], [0, ''], args.join(' '))
  return stdout
}

test('every sidetrace command runs', async (t) => {
  const cwd = project(t)
  const commands = commandsOf(PAGES.filter((page) => page !== 'SKILL.md').flatMap((page) => samples(page, 'sh')))
  assert.ok(commands.length >= 8)
  for (const args of commands) {
    if (args.includes('--watch') || args[0] === 'serve') {
      // Other tests may hold the usual port.
      const port = args[0] === 'serve' && !args.includes('--port') ? ['--port', '0'] : []
      const running = startCli(t, [...args, ...port], { cwd, env: homeEnv(join(cwd, 'home')) })
      await until(() => /reviewer|127\.0\.0\.1/.test(running.output))
    } else run(args, cwd)
  }
})

test('the first question gets the answers that its page shows', (t) => {
  const cwd = scratch(t)
  writeFolder(join(cwd, 'home/.claude/projects'), demo().files)
  const steps = samples('docs/first-question.md', 'console')
  assert.equal(steps.length, 4)
  const spaced = (text) => text.replace(/ +/g, ' ').trim()
  for (const step of steps) {
    const [command, ...shown] = step.trimEnd().split('\n')
    const printed = spaced(cli(command.split(' ').slice(2), { cwd, env: homeEnv(join(cwd, 'home')) }).stdout)
    for (const piece of shown.flatMap((line) => line.split('…'))) assert.ok(printed.includes(spaced(piece)), piece)
  }
})

test("the skill's commands give the answers that it promises", (t) => {
  assert.match(readFileSync(inRoot('SKILL.md'), 'utf8'), /^---\r?\nname: sidetrace\r?\ndescription: .+\r?\n---/)
  const cwd = project(t)
  const outputs = commandsOf(samples('SKILL.md', 'sh')).map((args) => run(args, cwd))
  const answers = [
    /1 error +Add gift wrapping/,
    /hits in 1 of 1 session/,
    /^! builder failed/m,
    /^## \d+\. error[\s\S]*API Error: 500/m,
    /^## 3\. /m,
    /What to change[\s\S]*What it went on/,
    /^Peak /m,
    /as logged[\s\S]*Each change alone[\s\S]*Assumptions/,
  ]
  assert.equal(outputs.length, answers.length)
  for (const [at, answer] of answers.entries()) assert.match(outputs[at], answer)
})

test('the gates of the GitHub Actions example pass a clean run and stop a failed one', (t) => {
  const args = /run: sidetrace (.*)/.exec(samples('docs/cli.md', 'yaml')[0])[1].split(' ')
  const statusOf = (main) => cli(args.with(0, writeFolder(scratch(t), main.files())), { cwd: scratch(t) }).status
  const clean = session().prompt('Review this change')
  clean.dispatch('reviewer').skill('money-rules').finish()
  assert.deepEqual([statusOf(clean.say('Done.')), statusOf(shopSession())], [0, 3])
})

test('every JSON sample is settings that are accepted, or commands that Claude Code can run', async (t) => {
  const commandsIn = (sample) => sample.match(/(?<="command": "sidetrace )[^"]+/g) ?? []
  const commands = all('json').flatMap(commandsIn)
  const settings = all('json').filter((sample) => commandsIn(sample).length === 0)
  assert.ok(commands.length >= 4 && settings.length >= 1)
  for (const sample of all('json')) JSON.parse(sample)
  for (const sample of settings) await parse([], { settings: JSON.parse(sample) })
  for (const command of commands) {
    assert.equal(cli(command.split(' '), { input: '{}', env: { SIDETRACE_STATE_DIR: scratch(t) } }).stderr, '')
  }
})

test('every link leads to a file and a heading', () => {
  const links = PAGES.flatMap((page) =>
    [...readFileSync(inRoot(page), 'utf8').matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)].map((link) => [
      page,
      ...link,
    ]),
  )
  assert.ok(links.length >= 20 && links.some(([, , , anchor]) => anchor))
  for (const [page, link, path, anchor] of links) {
    const target = path ? join(dirname(inRoot(page)), path) : inRoot(page)
    assert.ok(existsSync(target), `${page}: ${link}`)
    if (anchor) assert.ok(anchorsOf(target).includes(anchor), `${page}: ${link}`)
  }
})

/** As GitHub makes them of a page's headings. */
function anchorsOf(path) {
  const headings = readFileSync(path, 'utf8').match(/(?<=^#+ ).+/gm) ?? []
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )
}

/** Runs the samples in the README and the docs. The HTML one is run with the packed package, in a browser. */

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { cli, inRoot, samples, scratch, shopSession, startCli, until } from '../support/node.js'

const PAGES = [
  'README.md',
  ...readdirSync(inRoot('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]
const all = (language) => PAGES.flatMap((page) => samples(page, language))

/** A project with the package installed, and logs under each name that a sample uses. */
function project(t) {
  const [folder, main] = [scratch(t), shopSession()]
  for (const name of ['logs', 'home/.claude/projects']) writeFolder(join(folder, name), main.files())
  writeFolder(folder, { 'session.jsonl': main.files()[main.path] })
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

test('every sidetrace command runs', async (t) => {
  const cwd = project(t)
  const commands = all('sh').flatMap((sample) => sample.match(/(?<=^sidetrace ).*?(?= *(#|$))/gm) ?? [])
  assert.ok(commands.length >= 8)
  for (const command of commands) {
    const args = command.replace('~', 'home').split(' ')
    if (args.includes('--watch') || args[0] === 'serve') {
      const running = startCli(t, args, { cwd })
      await until(() => /reviewer|127\.0\.0\.1/.test(running.output))
    } else {
      const { status, stderr } = cli(args, { cwd })
      assert.deepEqual([status, stderr], [0, ''], command)
    }
  }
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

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
  for (const sample of all('json')) {
    const commands = sample.match(/(?<="command": "sidetrace )[^"]+/g) ?? []
    const settings = JSON.parse(sample)
    if (commands.length === 0) await parse([], { settings })
    for (const command of commands) {
      assert.equal(cli(command.split(' '), { input: '{}', env: { SIDETRACE_STATE_DIR: scratch(t) } }).stderr, '')
    }
  }
})

test('every link leads to a file and a heading', () => {
  for (const page of PAGES) {
    for (const [link, path, heading] of readFileSync(inRoot(page), 'utf8').matchAll(
      /\]\((?!http)([^)#]+)(?:#([^)]+))?\)/g,
    )) {
      const target = join(dirname(inRoot(page)), path)
      assert.ok(existsSync(target), `${page}: ${link}`)
      if (heading) assert.match(readFileSync(target, 'utf8'), new RegExp(`^#+ ${heading.replaceAll('-', ' ')}$`, 'im'))
    }
  }
})

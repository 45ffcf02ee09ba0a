import assert from 'node:assert/strict'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { cli, opened, scratch } from '../support/node.js'
import { codexFiles, geminiFiles } from '../support/programs.js'

const PRIVATE = [
  '.codex/auth.json',
  '.codex/.credentials.json',
  '.codex/.env',
  '.codex/config.toml',
  '.codex/history.jsonl',
  '.codex/shell_snapshots/today.jsonl',
  '.gemini/oauth_creds.json',
  '.gemini/mcp-oauth-tokens.json',
  '.gemini/gemini-credentials.json',
  '.gemini/settings.json',
  '.gemini/cli-browser-profile/state.jsonl',
  '.gemini/tmp/dairy/logs.json',
  '.gemini/tmp/dairy/checkpoint-one.json',
]

const FILES = { ...codexFiles(), ...geminiFiles() }
const titles = ({ sessions }) =>
  sessions.map(({ format, title, agents }) => `${format} ${title} ${agents.length}`).sort()
const BOTH = ['codex Bake the rye 2', 'gemini Age the cheese 2']

test('a file that is not listed is never opened, however its folder is given', async (t) => {
  // Whatever is opened is recognised by its content, so one of these would show as a third session.
  const [bait] = Object.values(codexFiles(500))
  const files = { ...FILES, ...Object.fromEntries(PRIVATE.map((path) => [path, bait])) }
  const home = writeFolder(join(scratch(t), 'home'), files)
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false })
  for (const [path, text] of Object.entries(files)) await zip.add(path, new TextReader(text))
  writeFileSync(`${home}.zip`, await zip.close())
  const entries = ['.codex', '.gemini'].flatMap((it) => readdirSync(join(home, it)).map((name) => join(home, it, name)))

  for (const input of [home, `${home}.zip`, entries]) assert.deepEqual(titles(await parse(input)), BOTH)
  const env = { HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' }
  assert.deepEqual(titles(JSON.parse(cli(['--home', '--json'], { env }).stdout)), BOTH)
  assert.equal((await parse(writeFolder(home, { 'bait.jsonl': bait }))).sessions.length, 3)
})

test('output without text keeps the shape of both sessions and none of their words', async (t) => {
  const library = await opened(t, writeFolder(join(scratch(t), 'home'), FILES))
  const text = library.export('json', { includeText: false })
  assert.doesNotMatch(text, /rye|dough|risen|cheese|cheddar|sharp|bakery|dairy/i)
  const agents = JSON.parse(text).sessions.map(({ format, agents: [, it] }) => [format, it.subagentType, it.status])
  assert.deepEqual(agents, [
    ['gemini', 'taster', 'failed'],
    ['codex', 'baker', 'completed'],
  ])
})

test('--home also reads the chats that Gemini CLI keeps under its sandbox', (t) => {
  const home = scratch(t)
  writeFolder(join(home, '.cache'), geminiFiles())
  const env = { HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' }
  const { stdout, stderr } = cli(['--home', '--json'], { env })
  assert.ok(stderr.startsWith(`Reading ${join(home, '.cache', '.gemini')}\n`), stderr)
  assert.deepEqual(titles(JSON.parse(stdout)), ['gemini Age the cheese 2'])
})

import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { homeEnv } from '../support/home.js'
import { cli, opened, scratch } from '../support/node.js'
import { PI_AND_COPILOT_FILES, piLog } from '../support/programs.js'

const PRIVATE = [
  ...['auth.json', 'models.json', 'mcp.json', 'mcp-auth.json'].map((name) => `.pi/agent/${name}`),
  ...['config.json', 'providers.json', 'mcp-secrets/a.jsonl', 'logs/a.jsonl'].map((name) => `.copilot/${name}`),
]

const titles = ({ sessions }) => sessions.map(({ format, title }) => `${format} ${title}`).sort()
const BOTH = ['copilot Press the olives', 'pi Grind the barley']

test('--home finds Pi and Copilot CLI, and no file that can hold their keys is opened', async (t) => {
  // Whatever is opened is recognised by its content, so one of these would show as a third session.
  const baits = Object.fromEntries(PRIVATE.map((path) => [path, piLog('bait')]))
  const home = writeFolder(join(scratch(t), 'home'), { ...PI_AND_COPILOT_FILES, ...baits })
  const entries = ['.pi/agent', '.copilot'].flatMap((it) =>
    readdirSync(join(home, it)).map((name) => join(home, it, name)),
  )
  for (const input of [home, entries]) assert.deepEqual(titles(await parse(input)), BOTH)
  assert.deepEqual(titles(JSON.parse(cli(['--home', '--json'], { env: homeEnv(home) }).stdout)), BOTH)
})

test('their output without text keeps the cost and none of the words', async (t) => {
  const library = await opened(t, writeFolder(join(scratch(t), 'home'), PI_AND_COPILOT_FILES))
  const text = library.export('json', { includeText: false })
  assert.doesNotMatch(text, /barley|ground|windmill|olives|amphora|grove/i)
  assert.ok(Math.abs(JSON.parse(text).cost.usd - 0.0017) < 1e-9)
})

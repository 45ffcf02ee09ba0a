import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { homeEnv } from '../support/home.js'
import { cli, opened, scratch } from '../support/node.js'

const time = (second) => new Date(Date.UTC(2026, 11, 1, 9, 0, second)).toISOString()
const lines = (records) =>
  records.map((it, at) => `${JSON.stringify({ id: `e${at}`, timestamp: time(at), ...it })}\n`).join('')

const pi = (id) => {
  const reply = { content: 'It is ground.', model: 'claude-haiku-4-5', usage: { input: 900 }, stopReason: 'stop' }
  return lines([
    { type: 'session', id, cwd: '/work/windmill' },
    { type: 'message', parentId: null, message: { role: 'user', content: 'Grind the barley' } },
    { type: 'message', parentId: 'e1', message: { role: 'assistant', ...reply } },
  ])
}

const FILES = {
  '.pi/agent/sessions/--work--/2026-12-01T09-00-00-000Z_0a.jsonl': pi('0a'),
  '.copilot/session-state/0b/workspace.yaml': 'name: Press the olives\n',
  '.copilot/session-state/0b/events.jsonl': lines([
    { type: 'session.start', data: { sessionId: '0b', copilotVersion: '1.0.102', context: { cwd: '/work/grove' } } },
    { type: 'user.message', data: { content: 'Fill the amphora' } },
    { type: 'session.usage_record', data: { usage: { model: 'claude-haiku-4.5', inputTokens: 800 } } },
    { type: 'assistant.message', data: { content: 'It is pressed.' } },
  ]),
}

const PRIVATE = [
  ...['auth.json', 'models.json', 'mcp.json', 'mcp-auth.json'].map((name) => `.pi/agent/${name}`),
  ...['config.json', 'providers.json', 'mcp-secrets/a.jsonl', 'logs/a.jsonl'].map((name) => `.copilot/${name}`),
]

const titles = ({ sessions }) => sessions.map(({ format, title }) => `${format} ${title}`).sort()
const BOTH = ['copilot Press the olives', 'pi Grind the barley']

test('--home finds Pi and Copilot CLI, and no file that can hold their keys is opened', async (t) => {
  // Whatever is opened is recognised by its content, so one of these would show as a third session.
  const baits = Object.fromEntries(PRIVATE.map((path) => [path, pi('bait')]))
  const home = writeFolder(join(scratch(t), 'home'), { ...FILES, ...baits })
  const entries = ['.pi/agent', '.copilot'].flatMap((it) =>
    readdirSync(join(home, it)).map((name) => join(home, it, name)),
  )
  for (const input of [home, entries]) assert.deepEqual(titles(await parse(input)), BOTH)
  assert.deepEqual(titles(JSON.parse(cli(['--home', '--json'], { env: homeEnv(home) }).stdout)), BOTH)
})

test('their output without text keeps the cost and none of the words', async (t) => {
  const library = await opened(t, writeFolder(join(scratch(t), 'home'), FILES))
  const text = library.export('json', { includeText: false })
  assert.doesNotMatch(text, /barley|ground|windmill|olives|amphora|grove/i)
  assert.ok(Math.abs(JSON.parse(text).cost.usd - 0.0017) < 1e-9)
})

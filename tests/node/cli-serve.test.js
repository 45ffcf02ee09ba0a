/** The guards of `sidetrace serve PATH`. */

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer, get } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { parse } from 'sidetrace'
import { demo } from '../../www/demo/index.js'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { homeEnv } from '../support/home.js'
import { cli, inRoot, projects, scratch, shopSession, startCli, until } from '../support/node.js'
import { codexFiles, geminiFiles } from '../support/programs.js'

async function served(t, args, home = scratch(t)) {
  const server = startCli(t, ['serve', '--port', '0', ...args], { env: homeEnv(home) })
  await until(() => server.output.endsWith('\n'))
  const [, port, secret] = /http:\/\/127\.0\.0\.1:(\d+)\/([0-9a-f]{32})\//.exec(server.output)
  const ask = async (path, headers) => {
    const [response] = await once(get({ host: '127.0.0.1', port, path, headers }), 'response')
    return { status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() }
  }
  const fileAt = (path) => fetch(`http://127.0.0.1:${port}/${secret}/logs?${new URLSearchParams({ path })}`)
  /** All that the link gives: each listed path with its text. */
  const everything = async () => {
    const listed = JSON.parse((await ask(`/${secret}/logs`)).body)
    return Object.fromEntries(
      await Promise.all(listed.map(async ({ path }) => [path, await (await fileAt(path)).text()])),
    )
  }
  return { server, port, secret, ask, fileAt, everything }
}

const SECRET = 'FAKE-KEY-planted-in-fixture'

test('what is handed out holds no secret, and reads as the logs do', async (t) => {
  const main = shopSession()
  const stop = { hook_event_name: 'SubagentStop', session_id: main.sessionId, agent_id: 'a1' }
  const files = { ...demo().files, ...codexFiles(), ...geminiFiles(), 'hooks.jsonl': `${JSON.stringify(stop)}\n` }
  const logs = writeFolder(join(scratch(t), 'logs'), { ...files, ...main.files() })
  cpSync(inRoot('tests/fixtures/massgen/.massgen'), join(logs, 'bakery/.massgen'), { recursive: true })
  const metadata = readdirSync(logs, { recursive: true }).find((path) => /^bakery.*execution_metadata/.test(path))
  assert.ok(readFileSync(join(logs, metadata), 'utf8').includes(SECRET))
  const expected = await parse(logs)
  // Quoting a transcript must not make it one.
  writeFileSync(join(logs, metadata), `note: '"parentUuid"'\n${readFileSync(join(logs, metadata))}`)

  const decoys = [
    'users.jsonl',
    'result.json',
    '5e551040-0000-4000-8000-00000000dead.jsonl',
    'subagents/agent-a2.jsonl',
    'subagents/agent-a2.meta.json',
    'wf_1.json',
    'subagent-lifecycle.json',
    'session_index.jsonl',
    'rollout-2026-12-01T09-00-00-1.jsonl',
    'chats/session-2026-12-01T09-00-1.json',
    'log_20260301_100000_000900/status.json',
    'log_20260301_100000_000900/events.jsonl',
  ]
  const decoy = `${JSON.stringify({ type: 'user', sessions: [], password: SECRET })}\n`
  writeFolder(join(logs, 'other'), Object.fromEntries(decoys.map((name) => [name, decoy])))
  writeFolder(join(logs, 'other'), { 'one-line.jsonl': SECRET.repeat(500) })
  writeFileSync(join(logs, 'other/packed.jsonl.gz'), gzipSync(decoy))

  const { everything, fileAt } = await served(t, [logs])
  const handedOut = await everything()
  assert.deepEqual(
    Object.keys(handedOut).filter((path) => handedOut[path].includes(SECRET) || path.includes('other/')),
    [],
  )
  for (const name of decoys) assert.equal((await fileAt(`logs/other/${name}`)).status, 404, name)
  const copy = await parse(join(writeFolder(scratch(t), handedOut), 'logs'))
  assert.deepEqual([copy.sessions, copy.diagnostics], [expected.sessions, expected.diagnostics])
})

test('a link out of the folder is served only if its target is named too', {
  skip: process.platform === 'win32',
}, async (t) => {
  const [inside, outside] = [session().prompt('Inside'), session().prompt('Outside')]
  const [logs, elsewhere] = [projects(t, inside), projects(t, outside)]
  symlinkSync(join(elsewhere, outside.path), join(logs, 'file.jsonl'))
  symlinkSync(elsewhere, join(logs, 'folder'))
  symlinkSync(join(logs, inside.path), join(logs, 'near.jsonl'))
  const { server, everything, fileAt } = await served(t, [logs])
  assert.deepEqual(Object.keys(await everything()).sort(), [`projects/${inside.path}`, 'projects/near.jsonl'].sort())
  assert.match(String(await once(server.stderr, 'data')), /is not served, since a link leads out/)

  // Nor is a file that becomes a link, or stops being a log, after it was listed.
  rmSync(join(logs, inside.path))
  symlinkSync(join(elsewhere, outside.path), join(logs, inside.path))
  assert.equal((await fileAt(`projects/${inside.path}`)).status, 404)
  rmSync(join(logs, inside.path))
  writeFileSync(join(logs, inside.path), SECRET)
  assert.equal((await fileAt(`projects/${inside.path}`)).status, 404)

  assert.match(JSON.stringify(await (await served(t, [logs, elsewhere])).everything()), /Outside/)
})

test('logs are handed out only with the secret, to a loopback name, and only if the walk chose them', async (t) => {
  const main = shopSession()
  const logs = writeFolder(projects(t, main), { 'credentials.txt': 'PRIVATE' })
  const { port, secret, ask } = await served(t, [logs])
  const listing = `/${secret}/logs`
  const file = (path) => `${listing}?${new URLSearchParams({ path, from: 0, to: 7 })}`
  assert.match((await ask(listing)).body, new RegExp(main.sessionId))
  assert.deepEqual(await ask(file(`projects/${main.path}`)), { status: 200, body: main.lines[0].slice(0, 7) })
  assert.equal((await ask(listing, { host: 'localhost:9000' })).status, 200)

  for (const path of ['/', '/logs', `/${'0'.repeat(32)}/logs`, `/${secret.slice(0, -1)}/logs`])
    assert.equal((await ask(path)).status, 403, path)
  for (const host of ['example.com', `localhost.example.com:${port}`])
    assert.equal((await ask(listing, { host })).status, 403, host)
  for (const path of [
    file('projects/credentials.txt'),
    file(join(logs, main.path)),
    file(`projects/../projects/${main.path}`),
    `/${secret}/other`,
  ])
    assert.equal((await ask(path)).status, 404, path)
  assert.equal((await fetch(`http://127.0.0.1:${port}${listing}`, { method: 'POST' })).status, 405)
})

test('only the page that is served with logs may make requests', async (t) => {
  const { secret, ask } = await served(t, [projects(t, shopSession())])
  const head = (page) => page.slice(0, page.indexOf('<style'))
  assert.match(
    head((await ask(`/${secret}/`)).body),
    new RegExp(`connect-src 'self'.*name="sidetrace-logs" content="/${secret}/logs"`),
  )
  assert.doesNotMatch(head(readFileSync(inRoot('dist/index.html'), 'utf8')), /connect-src|sidetrace-logs/)
})

test("the secret is the user's own and stays the same, and --home is served too", async (t) => {
  const [home, main] = [scratch(t), shopSession()]
  writeFolder(join(home, '.claude/projects'), main.files())
  const first = await served(t, ['--home'], home)
  assert.match((await first.ask(`/${first.secret}/logs`)).body, new RegExp(main.sessionId))
  assert.equal((await served(t, ['--home'], home)).secret, first.secret)
  const file = join(home, 'state/serve-secret-v1')
  if (process.platform !== 'win32') assert.equal(statSync(file).mode & 0o777, 0o600)

  writeFileSync(file, '')
  assert.notEqual((await served(t, ['--home'], home)).secret, first.secret)
  cpSync(inRoot('tests/fixtures/saved/serve-secret-v1'), file)
  assert.equal((await served(t, ['--home'], home)).secret, '0123456789abcdef0123456789abcdef')
})

test('serve names a path that is missing', (t) => {
  const { status, stderr } = cli(['serve', 'no/such/folder'], { env: homeEnv(scratch(t)) })
  assert.deepEqual([status, stderr], [1, 'sidetrace: no/such/folder: no such file or directory\n'])
})

test('bare serve stops if its port is taken, since another would hide the kept library', async (t) => {
  const holder = createServer()
  t.after(() => holder.close())
  const isHeld = await once(holder.listen(7433, '127.0.0.1'), 'listening').catch(() => false)
  if (!isHeld) return t.skip('something else has the port')
  const { status, stdout, stderr } = cli(['serve'])
  assert.deepEqual([status, stdout], [1, ''])
  assert.match(stderr, /Port 7433 cannot be used.*\n.*running already.*127\.0\.0\.1:7433.*\n--port N .*library/)
})

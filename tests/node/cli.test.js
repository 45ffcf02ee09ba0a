import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { session } from '../../www/demo/transcript.js'
import { cli, inRoot, projects, scratch, shopSession, startCli, until } from '../support/node.js'

test('prints the tree with findings and skills', (t) => {
  const { stdout, stderr, status } = cli([projects(t, shopSession())])
  assert.deepEqual([stderr, status], ['', 0])
  assert.match(stdout, /^Add gift wrapping {2}\$\d/)
  assert.match(stdout, /^! builder failed on an API error: API Error: 500/m)
  assert.match(stdout, /^main +completed +opus-4-6 +13k ~6% .* \/changelog \(typed\)$/m)
  assert.match(stdout, /^ {2}reviewer {2}Review the cart +completed .* \/style-guide \(preloaded\), \/money-rules$/m)
})

test('--json prints what parse gives, also through a pipe when it is large', async (t) => {
  const folder = projects(t, ...Array.from({ length: 300 }, () => shopSession()))
  const { recordings, ...report } = JSON.parse(cli([folder, '--json']).stdout)
  assert.deepEqual([report, recordings.length], [await parse(folder), 300])
})

test('--session narrows every output', (t) => {
  const [one, two] = [shopSession(), shopSession()]
  const folder = projects(t, one, two)
  const report = JSON.parse(cli([folder, '--json', '--session', two.sessionId]).stdout)
  assert.deepEqual([report.sessions.map(({ id }) => id), report.usage.requests], [[two.sessionId], 8])
  assert.match(cli([folder, '--session', '5e55']).stderr, /2 sessions have an id that starts with "5e55"/)
})

test('names the lines that were not read', (t) => {
  const main = session().prompt('Go').line('not json').say('Done.').line('{"also":not}')
  const { stdout, stderr, status } = cli([projects(t, main)])
  assert.equal(stderr, `error: projects/${main.path}:2,4: Not a whole JSON record; the line was skipped.\n`)
  assert.deepEqual([status, /incomplete/.test(stdout)], [0, true])
})

test('log text cannot steer the terminal', (t) => {
  const text = '\x1b[2J\x1b]0;title\x07\x9b31m\u202eevil\nnext'
  const main = session({ title: text, cwd: text, folder: 'p' }).prompt('Go')
  main.dispatch(text, { description: text, model: text }).skill(text).fail(`API Error ${text}`)
  const { stdout, stderr } = cli([projects(t, main)])
  assert.match(stdout, /evil next/)
  assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]/u)
})

test('prices and the window can be set', (t) => {
  const folder = projects(t, session({ model: 'house-model' }).prompt('Go').say('Done.'))
  assert.match(cli([folder]).stdout, /unpriced[\s\S]*No price for house-model/)
  const file = join(scratch(t), 'settings.json')
  writeFileSync(file, `\ufeff${JSON.stringify({ prices: { 'house-model': { input: 0, output: 5000 } } })}`)
  assert.match(cli([folder, '--settings', file, '--window', '12.5k']).stdout, /10k 80% .* \$1\.00/)
})

test('a window is taken with its digits grouped, and refused where thousands were meant', (t) => {
  const logs = projects(t, shopSession())
  const windowOf = (typed) => {
    const { status, stdout } = cli([logs, '--json', '--window', typed])
    return status === 0 ? JSON.parse(stdout).sessions[0].agents[0].context.windowTokens : `exit ${status}`
  }
  assert.deepEqual(['200', '300,000', '300.000'].map(windowOf), ['exit 2', 300_000, 300_000])
})

test('--help and --version', () => {
  assert.match(cli(['--help']).stdout, /^Usage$/m)
  assert.equal(cli(['--version']).stdout, `${JSON.parse(readFileSync(inRoot('package.json'), 'utf8')).version}\n`)
})

test('the help and the docs name every flag', () => {
  const flags = [...readFileSync(inRoot('js/cli/flags.ts'), 'utf8').matchAll(/^ {2}'?([a-z-]+)'?: (?:on|texts?),$/gm)]
  const texts = [cli(['--help']).stdout, readFileSync(inRoot('docs/cli.md'), 'utf8')]
  assert.ok(flags.length > 25)
  for (const [, flag] of flags) for (const text of texts) assert.match(text, new RegExp(`--${flag}\\b`))
})

test('each mistake gets one plain line and a failing exit code', (t) => {
  const empty = scratch(t)
  for (const [args, status, message] of [
    [[], 2, /Name a folder of logs/],
    [['no/such/folder'], 1, /no\/such\/folder: no such file or directory/],
    [[empty], 1, /No Claude Code, Codex CLI, .* or MassGen logs were found/],
    [[empty, '--json'], 1, /No Claude Code, Codex CLI, .* or MassGen logs were found/],
    [[empty, '--jsno'], 2, /Unknown option '--jsno'/],
    [[empty, '--window', 'big'], 2, /--window "big" is not a number such as 200k/],
    [[empty, '--window', '200'], 2, /--window "200" is too small for a window. Write it like 200k/],
    [[empty, '--settings', 'none.json'], 1, /none.json: no such file/],
    [[empty, '--since', '2026-02-30'], 2, /--since takes a date/],
    [[empty, '--until', '01/02/2026'], 2, /--until takes a date/],
    [[empty, '--since', 'today', '--until', '3d'], 2, /--since is later than --until/],
    [[empty, '--last', '0'], 2, /--last takes a number/],
    [[empty, '--list', '--profile'], 2, /Use --list or --profile, not both/],
    [[empty, '--search', 'a', '--no-text'], 2, /Use --no-text or --search/],
    [[empty, '--search', '--force'], 2, /--search needs a value.* --search=-value/],
    [[empty, '--errors'], 2, /--errors goes with --transcript/],
    [[empty, '--transcript', 'main', '--rows', '5-2'], 2, /--rows takes rows from 1/],
    [[empty, '--fail-on', 'faild'], 2, /--fail-on takes failed, .*not "faild"/],
    [[empty, '--fail-on', ''], 2, /--fail-on was given no value/],
    [[empty, '--max-cost', '1,500'], 2, /--max-cost "1,500" could be 1.500 or 1500/],
    [[empty, '--max-cost', '5', '--watch'], 2, /Use --watch or --max-cost/],
    [[empty, '--require-skill', 'reviewer'], 2, /--require-skill takes TYPE=SKILL/],
    [[empty, '--html', 'out', '--trace', './out'], 2, /--html and --trace name the same file/],
    [['-', '--watch'], 2, /--watch cannot follow standard input/],
    [['serve', '--port', 'x'], 2, /--port takes a number/],
  ]) {
    const result = cli(args)
    assert.deepEqual([result.status, result.stdout], [status, ''], args.join(' '))
    assert.match(result.stderr, /^sidetrace: .*\n$/)
    assert.match(result.stderr, message)
  }
})

test('serve gives the page and nothing else, on loopback', async (t) => {
  const server = startCli(t, ['serve', '--port', '0'])
  await until(() => server.output.endsWith('\n'))
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(server.output)
  assert.equal(await (await fetch(url)).text(), readFileSync(inRoot('dist/index.html'), 'utf8'))
  for (const path of ['/package.json', '/node/cli.cjs', '/../package.json']) {
    const [response] = await once(get({ host: '127.0.0.1', port, path }), 'response')
    assert.equal(response.resume().statusCode, 404)
  }
  assert.equal((await fetch(url, { method: 'POST' })).status, 405)
  assert.match(cli(['serve', '--port', port]).stderr, /cannot be used \(EADDRINUSE\)/)
})

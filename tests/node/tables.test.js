/** `--tables`, loaded into a real DuckDB with the queries of the docs. */

import assert from 'node:assert/strict'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { DuckDBInstance } from '@duckdb/node-api'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { cli, opened, projects, samples, scratch, shopSession } from '../support/node.js'
import { codexFiles, geminiFiles } from '../support/programs.js'

const [VIEWS, BY_WEEK, BY_BRANCH, FAILING_TOOLS] = samples('docs/tables.md', 'sql')
const TABLES = ['agents', 'calls', 'requests', 'sessions', 'skills']

function save(folder, name, ...args) {
  const { status, stdout, stderr } = cli([...args, '--tables', join(folder, 'tables', name)])
  assert.deepEqual([status, stdout, stderr], [0, '', ''])
  return join(folder, 'tables', name)
}

/** A function that runs a query over the tables below `folder`. */
async function database(t, folder) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false', threads: '1' })
  const connection = await instance.connect()
  t.after(() => {
    connection.closeSync()
    instance.closeSync()
  })
  await connection.run(VIEWS.replaceAll("'tables/", `'${folder}/tables/`))
  return async (query) => (await connection.runAndReadAll(query)).getRowObjectsJS()
}

const rounded = (usd) => Math.round(usd * 1e9)

async function assertSumsEqual(ask, library, tables = ['sessions', 'agents', 'requests']) {
  const { usage, cost } = library.totals()
  const columns = ['requests', 'input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens', 'cost_usd']
  for (const table of tables) {
    const [sums] = await ask(`SELECT ${columns.map((name) => `sum(${name}) AS ${name}`)} FROM ${table}`)
    const counts = Object.values(sums).map(Number)
    assert.deepEqual(
      [...counts.slice(0, -1), rounded(counts.at(-1))],
      [...Object.values(usage), rounded(cost.usd)],
      table,
    )
  }
}

test("DuckDB's sums equal ours, also over two exports that overlap", async (t) => {
  const folder = scratch(t)
  const [both, growing] = [shopSession(), shopSession({ branch: 'gift-wrap' })]
  const others = writeFolder(scratch(t), { ...codexFiles(), ...geminiFiles() })
  const early = projects(t, both, growing)
  save(folder, 'early', early, others, '--owner', 'Web')
  await assertSumsEqual(await database(t, folder), await opened(t, [early, others]))

  growing
    .wait(8 * 86_400)
    .prompt('More')
    .tool('Bash', { command: 'make' }, { error: 'No rule' })
    .say('Done.')
  const late = projects(t, both, growing, shopSession({ startedAt: '2026-12-20T09:00:00Z' }))
  save(folder, 'late', late, '--owner', 'Web')
  const [ask, library] = [await database(t, folder), await opened(t, [late, others])]
  await assertSumsEqual(ask, library)

  const ours = (key) => library.spend({ by: [key], timeZone: 'UTC' }).rows
  assert.deepEqual(
    (await ask(BY_WEEK)).map(({ week, owner, usd }) => [week.toISOString().slice(0, 10), owner, rounded(usd)]),
    ours('week').map(({ week, cost }) => [week, 'Web', rounded(cost.usd)]),
  )
  const branches = library.withoutText.spend({ by: ['project', 'branch'] }).rows
  assert.deepEqual(
    (await ask(BY_BRANCH)).map(({ project, branch, usd }) => [project, branch, rounded(usd)]).sort(),
    branches.map(({ project, branch, cost }) => [project, branch, rounded(cost.usd)]).sort(),
  )
  assert.deepEqual(
    (await ask(FAILING_TOOLS)).map(({ tool, calls, errors }) => [tool, Number(calls), Number(errors)]).sort(),
    library
      .overview()
      .tools.map(({ name, calls, errors }) => [name, calls, errors])
      .sort(),
  )
  const [{ uses }] = await ask('SELECT count(*) AS uses FROM skills')
  assert.equal(
    Number(uses),
    library.overview().skills.reduce((sum, skill) => sum + skill.uses, 0),
  )
})

test('a request that a fork copied has one key, whichever session an export gives it to', async (t) => {
  const folder = scratch(t)
  const original = session().prompt('Go').tool('Read').say('Done.')
  const fork = session({ startedAt: '2026-12-02T09:00:00Z' })
  for (const line of original.lines) fork.line(line.replaceAll(original.sessionId, fork.sessionId))
  fork.prompt('More').say('Done.')
  save(folder, 'original', projects(t, original))
  save(folder, 'fork', projects(t, fork))
  await assertSumsEqual(await database(t, folder), await opened(t, projects(t, original, fork)), ['requests'])
})

test('tables hold no text unless it is asked for, and then hold it as it is', async (t) => {
  const title = 'Wrap "gifts",\nthen ship; größer'
  const logs = projects(t, shopSession({ title, branch: 'gift-wrap' }).pullRequest(7))
  const bare = save(scratch(t), 'bare', logs)
  assert.deepEqual(
    readdirSync(bare),
    TABLES.map((name) => `${name}.csv`),
  )
  const text = TABLES.map((name) => readFileSync(join(bare, `${name}.csv`), 'utf8')).join('')
  assert.doesNotMatch(text, /gift|acme|dev.shop|cart|spring|make/i)

  const folder = scratch(t)
  save(folder, 'full', logs, '--include-text')
  const ask = await database(t, folder)
  const [{ title: ours }] = (await opened(t, logs)).summaries
  assert.deepEqual(await ask('SELECT title, project FROM sessions'), [{ title: ours, project: '/home/dev/shop' }])
  assert.deepEqual(await ask('SELECT DISTINCT branch, pr FROM requests'), [{ branch: 'gift-wrap', pr: 'acme/shop#7' }])
})

test('a folder that cannot be made is named', (t) => {
  const file = join(scratch(t), 'taken')
  writeFileSync(file, 'mine')
  const { status, stderr } = cli([projects(t, shopSession()), '--tables', file])
  assert.deepEqual([status, readFileSync(file, 'utf8')], [1, 'mine'])
  assert.match(stderr, /--tables takes a folder, and .*taken is a file/)
})

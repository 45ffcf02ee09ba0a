/** OpenCode's database and its tree of files. What its messages mean is tested with the crate. */

import assert from 'node:assert/strict'
import fs, { cpSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { BlobReader, BlobWriter, ZipWriter } from '@zip.js/zip.js'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { homeEnv } from '../support/home.js'
import { cli, opened, replace, scratch, startCli, until } from '../support/node.js'
import { chat, Database, SECRET, sessionId, storageFiles } from '../support/opencode.js'

function store(t, options) {
  const folder = join(scratch(t), 'opencode')
  const database = new Database(folder, options)
  t.after(() => database.close())
  writeFileSync(join(folder, 'auth.json'), JSON.stringify({ key: SECRET }))
  return { folder, database }
}

/** As a backup would have it, so that it can be damaged while SQLite still holds the original. */
function copyOf(t, folder) {
  const copy = join(scratch(t), 'opencode')
  cpSync(folder, copy, { recursive: true })
  return copy
}

const inputs = ({ sessions }) => Object.fromEntries(sessions.map(({ title, usage }) => [title, usage.inputTokens]))
const messages = ({ diagnostics }) => diagnostics.map(({ message }) => message).join('\n')

test('rows of any size are read from pages of any size, in both versions', async (t) => {
  const lengths = [
    0,
    1,
    400,
    477,
    4000,
    4061,
    4062,
    8200,
    70_000,
    300_000,
    ...Array.from({ length: 300 }, (_, at) => at),
  ]
  const texts = lengths.map((length) => `${length}:${'é\n'.repeat(length).slice(0, length)}.`)
  for (const [pageBytes, version] of [
    [512, 1],
    [4096, 2],
    [65536, 1],
  ]) {
    const { folder, database } = store(t, { pageBytes })
    database.add(chat(1, { replies: texts.map((text) => [text, 7]) }), version).close()
    const library = await opened(t, folder)
    assert.deepEqual([inputs(library), library.report().diagnostics], [{ 'Trip 1': 7 * texts.length }, []])
    const transcript = await library.transcript(sessionId(1), 'main')
    for (const at of lengths.slice(0, 11).keys()) {
      assert.equal((await transcript.read(at + 1)).parts[0].text, texts[at])
    }
  }
})

test('a session that is only in the write-ahead log is read, and nothing is written', async (t) => {
  const { folder, database } = store(t)
  database.add(chat(1, { replies: [['x'.repeat(90_000), 100]] })).checkpoint()
  // These frames lie over the start of the earlier ones, and the rest of those are stale.
  database.add(chat(2)).add(chat(3, { parent: 2, replies: [['Found it.', 5]] }))
  const copy = copyOf(t, folder)
  const stamps = () => readdirSync(copy).map((name) => [name, statSync(join(copy, name)).mtimeMs])
  const before = stamps()
  for (const input of [copy, join(copy, 'opencode.db')]) {
    const report = await parse(input)
    assert.deepEqual([inputs(report), report.diagnostics], [{ 'Trip 1': 100, 'Trip 2': 105 }, []])
    assert.equal(report.sessions[0].agents[1].subagentType, 'scout')
  }
  assert.deepEqual(stamps(), before)
})

test('nothing is lost when the log is copied and starts again in the middle of a reading', async (t) => {
  const folder = scratch(t)
  const database = new Database(folder)
  t.after(() => database.close())
  const replies = Array.from({ length: 20 }, () => ['x'.repeat(600), 100])
  const addHundred = (from) => {
    for (let number = from; number < from + 100; number++) database.add(chat(number, { replies }))
  }
  addHundred(0)
  let hasWritten = false
  const onProgress = ({ filesTotal }) => {
    if (hasWritten || filesTotal === 0) return
    hasWritten = true
    database.checkpoint()
    addHundred(100)
  }
  const { usage, diagnostics } = await parse(folder, { onProgress })
  assert.deepEqual([hasWritten, diagnostics], [true, []])
  assert.ok(usage.requests >= 2000)
})

test('a database in a zip, or under another name, is read too', async (t) => {
  const { database } = store(t, { name: 'work.sqlite' })
  database.add(chat(1))
  const zip = new ZipWriter(new BlobWriter(), { useWebWorkers: false })
  for (const ending of ['', '-wal']) {
    await zip.add(`opencode/opencode.db${ending}`, new BlobReader(new Blob([readFileSync(database.path + ending)])))
  }
  for (const input of [database.path, new File([await zip.close()], 'backup.zip')]) {
    assert.deepEqual(inputs(await parse(input)), { 'Trip 1': 100 })
  }
})

test('history that upgrades copied counts once, with what each copy lost', async (t) => {
  const { folder, database } = store(t)
  const replies = [1, 20, 300, 4000].map((input) => ['Done.', input])
  const upTo = (count) => chat(1, { replies: replies.slice(0, count) })
  writeFolder(folder, { ...storageFiles(upTo(1)), ...storageFiles(chat(2)) })
  const copied = upTo(4)
  // As version 2 copies a compaction.
  copied.messages.splice(2, 1)
  database.add(upTo(3)).add(copied, 2)
  assert.deepEqual(inputs(await parse(folder)), { 'Trip 1': 4321, 'Trip 2': 100 })
  assert.deepEqual(inputs(await parse(join(folder, 'storage'))), { 'Trip 1': 1, 'Trip 2': 100 })
})

test('a database that is cut short gives what is whole, and says so', async (t) => {
  const { folder, database } = store(t)
  database.add(chat(1)).addEvents(1)
  database.add(chat(2, { replies: [['x'.repeat(90_000), 5]] })).close()
  truncateSync(database.path, statSync(database.path).size - 50_000)
  const report = await parse(folder)
  assert.deepEqual([inputs(report), report.isIncomplete], [{ 'Trip 1': 100, 'Trip 2': 5 }, true])
  assert.match(messages(report), /the database is cut short\. What was whole has been read/)
})

test('an unfinished write is left out, and named', async (t) => {
  const { folder, database } = store(t)
  database.add(chat(1)).add(chat(2))
  const copy = copyOf(t, folder)
  truncateSync(join(copy, 'opencode.db-wal'), statSync(`${database.path}-wal`).size - 1)
  const report = await parse(copy)
  assert.deepEqual(inputs(report), { 'Trip 1': 100 })
  assert.match(messages(report), /was being written/)
})

test('a file that cannot be read as its database gets the cause', async (t) => {
  const changed = (sql) => {
    const { folder, database } = store(t)
    database.add(chat(1)).add(chat(2), 2).sql.exec(sql)
    return folder
  }
  const unknown = await parse(changed('ALTER TABLE session_message RENAME COLUMN data TO body'))
  assert.equal(inputs(unknown)['Trip 1'], 100)
  assert.match(
    messages(unknown),
    /schema is not that of OpenCode 1\.2 to 2\.2 \(its table session_message has no column data/,
  )
  const withoutLog = readFileSync(join(changed(''), 'opencode.db'))
  for (const [bytes, cause] of [
    ['', /it is empty/],
    ['{"key":"no database"}', /not an SQLite database/],
    [withoutLog, /may be in the -wal file/],
  ]) {
    assert.match(messages(await parse(new File([bytes], 'opencode.db'))), cause)
  }
})

test('damaged bytes anywhere end in a report', async (t) => {
  const { database } = store(t, { pageBytes: 512 })
  for (const number of [1, 2, 3]) database.add(chat(number, { replies: Array(20).fill(['x'.repeat(700), 1]) }))
  database.close()
  const whole = readFileSync(database.path)
  let state = 1
  const random = (below) => {
    state = (state * 48271) % 2147483647
    return state % below
  }
  for (let round = 0; round < 25; round++) {
    const bytes = Buffer.from(whole)
    // The start of a page says where all else in it is.
    for (let count = 0; count < 30; count++) bytes[512 * random(bytes.length / 512) + random(16)] = random(256)
    const report = await parse(new File([bytes], 'opencode.db'))
    assert.ok(report.usage.inputTokens === 60 || report.diagnostics.length > 0, `round ${round}`)
  }
})

test('the table of events is not read', async (t) => {
  const { folder, database } = store(t)
  database.add(chat(1)).addEvents(40).add(chat(2)).close()
  let bytesRead = 0
  replace(t, fs, 'readSync', (readSync) => (...args) => {
    const count = readSync(...args)
    bytesRead += count
    return count
  })
  assert.deepEqual(inputs(await parse(folder)), { 'Trip 1': 100, 'Trip 2': 100 })
  assert.ok(bytesRead > 0 && bytesRead < 4 << 20, `${bytesRead} bytes`)
})

test('watching sees a new session, and a row that changed in place', async (t) => {
  const { folder, database } = store(t)
  const last = ['Done.', 1]
  database.add(chat(1, { replies: [['Half', 100], last] }))
  const library = await opened(t, folder)
  library.watch(() => {})
  database.checkpoint().add(chat(1, { replies: [['Half and whole', 700], last] }))
  database.add(chat(2))
  await until(() => library.totals().usage.inputTokens === 801)
})

test('--home finds the store, wherever XDG_DATA_HOME puts it', (t) => {
  const home = scratch(t)
  new Database(join(home, '.local/share/opencode')).add(chat(1)).close()
  new Database(join(home, 'moved/opencode')).add(chat(2)).close()
  const found = (env) => inputs(JSON.parse(cli(['--home', '--json'], { env: { ...homeEnv(home), ...env } }).stdout))
  assert.deepEqual(found({ XDG_DATA_HOME: '' }), { 'Trip 1': 100 })
  assert.deepEqual(found({ XDG_DATA_HOME: join(home, 'moved') }), { 'Trip 2': 100 })
})

test('a secret reaches no output, no kept library and no response of serve', async (t) => {
  const { folder, database } = store(t)
  database.add(chat(1)).add(chat(2), 2)
  writeFolder(folder, storageFiles(chat(3)))
  const keep = scratch(t)
  const library = await opened(t, folder, { keep })
  const outputs = ['json', 'html', 'agents-csv', 'trace', 'otlp'].map((it) => library.export(it, { includeText: true }))
  assert.equal(library.summaries.length, 3)
  for await (const hit of library.searchAll(SECRET)) assert.fail(hit.text)
  const kept = readdirSync(keep, { recursive: true }).map((name) => join(keep, name))
  outputs.push(...kept.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1')))

  const elsewhere = writeFolder(scratch(t), { 'key.json': JSON.stringify({ type: 'text', text: SECRET }) })
  symlinkSync(join(elsewhere, 'key.json'), join(folder, `storage/part/${chat(3).messages[0].id}/prt_2.json`))
  const server = startCli(t, ['serve', folder, '--port', '0'], { env: homeEnv(scratch(t)) })
  await until(() => /http:\S+/.test(server.output))
  const logs = new URL('logs', /http:\S+/.exec(server.output)[0])
  const served = (path) => fetch(`${logs}?${new URLSearchParams({ path })}`)
  const listed = await (await fetch(logs)).json()
  assert.equal(listed.length, 3)
  for (const { path } of listed) {
    // The response for the session with the link breaks off.
    const chunks = []
    const keepChunks = new WritableStream({ write: (chunk) => void chunks.push(chunk) })
    await served(path)
      .then((response) => response.body.pipeTo(keepChunks))
      .catch(() => {})
    outputs.push(Buffer.concat(chunks).toString())
  }
  assert.ok(outputs.slice(-3).some((text) => text.includes('Plan Trip 2')))
  for (const name of ['opencode.db', 'opencode.db-wal', 'auth.json']) {
    assert.equal((await served(`opencode/${name}`)).status, 404)
  }
  assert.ok(outputs.every((text) => !text.includes(SECRET)))
})

test('an export does not replace the database', (t) => {
  const { folder, database } = store(t)
  database.add(chat(1))
  for (const path of [database.path, `${database.path}-wal`]) {
    assert.match(cli([folder, '--html', path]).stderr, /would replace/)
  }
})

import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js'
import { parse } from 'sidetrace'
import { cli, opened, projects, scratch, shopSession } from '../support/node.js'

async function zip(files, options = {}) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options })
  for (const [path, text] of Object.entries(files)) await writer.add(path, new TextReader(text))
  return Buffer.from(await writer.close())
}

const under = (folder, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [folder + path, text]))

function saved(t, bytes, name = 'logs.zip') {
  const path = join(scratch(t), name)
  writeFileSync(path, bytes)
  return path
}

test('a zip gives the same report as its folder', async (t) => {
  const main = shopSession({ folder: 'café' }).tool('Read', {}, { result: 'long '.repeat(500_000) })
  const files = under('projects/', main.files())
  const expected = await parse(projects(t, main))
  const macOs = { ...files, ...under('__MACOSX/', files), 'projects/café/._a.jsonl': '\0\x05', '.DS_Store': '\0' }
  const windows = Object.fromEntries(Object.entries(files).map(([path, text]) => [path.replaceAll('/', '\\'), text]))
  for (const bytes of [
    await zip(macOs),
    await zip(windows),
    await zip(files, { zip64: true }),
    await zip(files, { level: 0 }),
  ]) {
    assert.deepEqual(await parse(saved(t, bytes, 'LOGS.ZIP')), expected)
    assert.deepEqual(await parse(new Blob([bytes])), expected)
  }
})

test("a zip of the home folder's contents leaves its other files alone, and its transcripts open", async (t) => {
  const main = shopSession()
  const bytes = await zip({ ...under('projects/', main.files()), 'history.jsonl': 'x\n', 'settings.json': 'x' })
  const library = await opened(t, saved(t, bytes))
  assert.deepEqual([library.report().diagnostics, library.canWatch], [[], false])
  const transcript = await library.transcript(main.sessionId, 'main')
  assert.equal((await transcript.read(transcript.rows.length - 1)).parts[0].text, 'Done.')
})

test('a broken or encrypted zip is refused in plain words', async (t) => {
  const files = shopSession().files()
  const whole = await zip(files)
  for (const [bytes, message] of [
    [whole.subarray(0, whole.length - 200), /logs.zip is damaged or is not a zip archive/],
    [Buffer.alloc(0), /logs.zip is damaged or is not a zip archive/],
    [await zip(files, { password: 'secret' }), /logs.zip is encrypted/],
    [await zip(files, { password: 'secret', zipCrypto: true }), /logs.zip is encrypted/],
  ]) {
    await assert.rejects(parse(saved(t, bytes)), { code: 'bad-archive', message })
    assert.match(cli([saved(t, bytes)]).stderr, message)
  }
})

test('one damaged entry costs only itself', async (t) => {
  const bytes = await zip(shopSession().files(), { level: 0 })
  bytes.write('X', bytes.indexOf('const total'))
  const report = await parse(saved(t, bytes))
  assert.deepEqual([report.diagnostics.map(({ kind }) => kind), report.isIncomplete], [['unreadable-file'], true])
  assert.equal(report.sessions[0].agents[0].usage.requests, 4)
})

test('a zip that would unpack to over 16 GiB is refused from its directory alone', async (t) => {
  const bytes = await zip(Object.fromEntries([1, 2, 3, 4, 5].map((at) => [`${at}.jsonl`, '{}'])), { zip64: false })
  for (let at = bytes.indexOf('PK\x01\x02'); at >= 0; at = bytes.indexOf('PK\x01\x02', at + 4))
    bytes.writeUInt32LE(0xf000_0000, at + 24)
  await assert.rejects(parse(saved(t, bytes)), { code: 'too-large', message: /more than 16 GiB/ })
})

test('an entry that is packed by another method is named, and the rest is read', async (t) => {
  const bytes = await zip({ 'a.jsonl': '{}\n', ...shopSession().files() })
  for (const [method, name] of [
    [9, /Deflate64/],
    [12, /bzip2/],
  ]) {
    bytes.writeUInt16LE(method, 8)
    bytes.writeUInt16LE(method, bytes.indexOf('PK\x01\x02') + 10)
    const { usage, diagnostics } = await parse(saved(t, bytes))
    assert.deepEqual([usage.requests, diagnostics.map(({ path }) => path)], [8, ['logs/a.jsonl']])
    assert.match(diagnostics[0].message, name)
  }
})

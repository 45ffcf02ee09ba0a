import assert from 'node:assert/strict'
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { parse } from 'sidetrace'
import { demo } from '../../www/demo/index.js'
import { headlessRun } from '../support/headless.js'
import { inRoot, opened, projects, scratch, shopSession } from '../support/node.js'
import { codexFiles, geminiFiles, PI_AND_COPILOT_FILES } from '../support/programs.js'
import { REPLIES, replies } from '../support/replies.js'

const PACKED = { gz: gzipSync(replies()), zst: readFileSync(inRoot('tests/fixtures/packed/replies.jsonl.zst')) }

function folderOf(t, files) {
  const folder = join(scratch(t), 'projects')
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), bytes)
  }
  return folder
}

const kinds = ({ diagnostics }) => diagnostics.map(({ kind }) => kind)

/** A Zstandard frame that stores its bytes as they are, in blocks of 100,000. */
function storedFrame(bytes) {
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58])]
  for (let at = 0; at < bytes.length; at += 100_000) {
    const [block, header] = [bytes.subarray(at, at + 100_000), Buffer.alloc(3)]
    header.writeUIntLE(block.length * 8 + Number(at + block.length === bytes.length), 0, 3)
    parts.push(header, block)
  }
  return Buffer.concat(parts)
}

for (const [suffix, bytes] of Object.entries(PACKED)) {
  test(`a .${suffix} gives the report, the transcript and the hits of the plain log`, async (t) => {
    const expected = await parse(folderOf(t, { 'shop/replies.jsonl': replies() }))
    assert.equal(expected.usage.requests, REPLIES)
    const library = await opened(t, folderOf(t, { [`shop/replies.jsonl.${suffix}`]: bytes }))
    assert.deepEqual(library.report(), expected)

    const transcript = await library.transcript('replies', 'main')
    assert.equal((await transcript.read(2500)).parts[0].text, 'Shelf 2500 is full.')
    const rows = []
    for await (const hit of library.search('replies', 'shelf 2999')) rows.push(transcript.indexOf(hit.rowId))
    assert.deepEqual(rows, [2999])

    for (const blob of [new File([bytes], `replies.jsonl.${suffix.toUpperCase()}`), new Blob([bytes])]) {
      assert.deepEqual((await parse(blob)).usage, expected.usage)
    }
  })

  test(`a .${suffix} that is cut short keeps what was whole, and one that is not packed says so`, async (t) => {
    const cut = await parse(folderOf(t, { [`replies.jsonl.${suffix}`]: bytes.subarray(0, bytes.length * 0.8) }))
    assert.ok(cut.usage.requests > REPLIES / 2 && cut.usage.requests < REPLIES, `${cut.usage.requests} requests`)
    assert.deepEqual([cut.isIncomplete, cut.cost.isLowerBound], [true, true])
    assert.match(cut.diagnostics[0].message, /its (gzip|Zstandard) is cut short or damaged/)

    const plain = await parse(folderOf(t, { [`replies.jsonl.${suffix}`]: replies() }))
    assert.match(plain.diagnostics[0].message, /its (gzip|Zstandard) is cut short or damaged/)
  })

  test(`a .${suffix} beside its plain twin counts once, and loses nothing that the twin lacks`, async (t) => {
    const start = replies().slice(0, replies().indexOf('\n', 5000) + 1)
    for (const plain of [replies(), start, '']) {
      const report = await parse(folderOf(t, { '-a/replies.jsonl': plain, [`-a/replies.jsonl.${suffix}`]: bytes }))
      assert.deepEqual([report.sessions.length, report.usage.requests, kinds(report)], [1, REPLIES, []])
    }
  })

  test(`a .${suffix} is not opened under a private name`, async (t) => {
    const report = await parse(folderOf(t, { 'replies.jsonl': replies(), [`history.jsonl.${suffix}`]: 'x' }))
    assert.deepEqual([report.usage.requests, kinds(report)], [REPLIES, []])
  })
}

test('a rotated output beside the next run is a run of its own', async (t) => {
  const earlier = headlessRun().replaceAll('beef', 'cafe').replace('msg_1', 'msg_0')
  const report = await parse(folderOf(t, { 'run.jsonl': headlessRun(), 'run.jsonl.gz': gzipSync(earlier) }))
  assert.deepEqual([report.sessions.length, report.usage.outputTokens], [2, 400])
})

test("every program's logs count once beside packed copies of themselves", async (t) => {
  const files = {
    ...demo().files,
    ...codexFiles(),
    ...geminiFiles(),
    ...PI_AND_COPILOT_FILES,
    'run.jsonl': headlessRun(),
  }
  const twins = Object.entries(files).map(([path, text]) => [`${path}.gz`, gzipSync(text)])
  const figures = async (all) => {
    const { sessions } = await parse(folderOf(t, all))
    return sessions.map(({ id, usage, cost, agents }) => [id, usage, cost, agents.map((it) => it.toolCalls.length)])
  }
  assert.deepEqual(await figures({ ...files, ...Object.fromEntries(twins) }), await figures(files))
})

test('a whole session folder may be gzipped, sidecars and all', async (t) => {
  const main = shopSession()
  const packed = Object.entries(main.files()).map(([path, text]) => [`${path}.gz`, gzipSync(text)])
  assert.deepEqual(await parse(folderOf(t, Object.fromEntries(packed))), await parse(projects(t, main)))
})

test('Zstandard frames follow one another, and those without data are passed over', async (t) => {
  const skippable = Buffer.concat([Buffer.from([0x50, 0x2a, 0x4d, 0x18, 0, 0, 8, 0]), Buffer.alloc(8 << 16)])
  const bytes = Buffer.concat([
    storedFrame(replies().subarray(0, 333_333)),
    skippable,
    storedFrame(replies().subarray(333_333)),
  ])
  const report = await parse(folderOf(t, { 'replies.jsonl.zst': bytes }))
  assert.deepEqual([report.usage.requests, kinds(report)], [REPLIES, []])
})

test('a tar is refused by name, and an archive inside a folder is named and costs nothing', async (t) => {
  const tar = Buffer.alloc(1024)
  tar.write('ustar', 257)
  for (const input of [new File([tar], 'logs.tar'), new File([gzipSync(tar)], 'logs.tar.gz'), new Blob([tar])]) {
    await assert.rejects(parse(input), { code: 'bad-archive', message: /is a tar archive.*Unpack it/ })
  }
  const report = await parse(folderOf(t, { 'replies.jsonl': replies(), 'old/logs.zip': 'PK', 'logs.tgz': tar }))
  assert.deepEqual(
    report.diagnostics.map(({ kind, severity, path }) => [kind, severity, path]),
    [
      ['unopened-archive', 'warning', 'projects/logs.tgz'],
      ['unopened-archive', 'warning', 'projects/old/logs.zip'],
    ],
  )
  assert.deepEqual([report.usage.requests, report.isIncomplete, report.cost.isLowerBound], [REPLIES, false, false])
})

test('a .jsonl that holds no log record is no damage', async (t) => {
  const report = await parse(folderOf(t, { 'replies.jsonl': replies(), 'plugin/notes.jsonl': 'started\n{"step":1}\n' }))
  assert.deepEqual([kinds(report), report.isIncomplete, report.lines.reported], [['not-a-log'], false, 0])
})

const ignoresPermissions = process.platform === 'win32' || process.getuid() === 0

test('a file that may not be read is not called damaged', { skip: ignoresPermissions }, async (t) => {
  const folder = folderOf(t, { 'a/a.jsonl': replies(), 'b/b.jsonl.gz': PACKED.gz, 'c.zip': 'PK'.repeat(50) })
  for (const name of ['a/a.jsonl', 'b/b.jsonl.gz', 'c.zip']) chmodSync(join(folder, name), 0)
  for (const name of ['a', 'b']) {
    assert.equal(
      (await parse(join(folder, name))).diagnostics[0].message,
      'The file could not be read: permission denied',
    )
  }
  await assert.rejects(parse(join(folder, 'c.zip')), { message: 'c.zip could not be read: permission denied.' })
})

test('the fence of a log that was copied from Markdown is no damage', async () => {
  const report = await parse(new File(['```jsonl\n', replies(), '```\n'], 'pasted.jsonl'))
  assert.deepEqual([report.usage.requests, kinds(report), report.isIncomplete], [REPLIES, ['comment-line'], false])
})

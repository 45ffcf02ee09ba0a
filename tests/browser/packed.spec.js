import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { REPLIES, replies } from '../support/replies.js'
import { expect, test } from './viewer.js'

const PACKED = {
  gz: gzipSync(replies()),
  zst: readFileSync(new URL('../fixtures/packed/replies.jsonl.zst', import.meta.url)),
}

async function dropped(viewer, name, bytes) {
  const folder = join(viewer.scratch, 'projects')
  mkdirSync(folder)
  writeFileSync(join(folder, name), bytes)
  await viewer.drop(folder)
  await viewer.ready()
  await viewer.button('Share').click()
  const report = JSON.parse(readFileSync(await viewer.save(/JSON/), 'utf8'))
  await viewer.page.keyboard.press('Escape')
  return report
}

for (const [suffix, bytes] of Object.entries(PACKED)) {
  test(`a dropped .${suffix} is counted whole, and its transcript opens`, async ({ viewer }) => {
    const { usage, diagnostics } = await dropped(viewer, `replies.jsonl.${suffix}`, bytes)
    expect([usage.requests, diagnostics]).toEqual([REPLIES, []])
    await viewer.read('main')
    await expect(viewer.transcript).toContainText('Shelf 1 is full.')
  })

  test(`a dropped .${suffix} that is cut short keeps what was whole`, async ({ viewer }) => {
    const { usage, diagnostics } = await dropped(
      viewer,
      `replies.jsonl.${suffix}`,
      bytes.subarray(0, bytes.length * 0.8),
    )
    expect(usage.requests).toBeGreaterThan(REPLIES / 2)
    expect(diagnostics[0].kind).toBe('unreadable-file')
  })
}

test('a gzip of several members, as appending to one makes, is read whole', async ({ viewer }) => {
  const text = Buffer.from(replies())
  const members = [text.subarray(0, 1000), Buffer.alloc(0), text.subarray(1000)].map((part) => gzipSync(part))
  const { usage, diagnostics } = await dropped(viewer, 'replies.jsonl.gz', Buffer.concat(members))
  expect([usage.requests, diagnostics]).toEqual([REPLIES, []])
})

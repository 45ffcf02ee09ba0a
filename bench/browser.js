/** The real page in Chromium, against a page that only lists and reads the same files. */

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { root } from '../scripts/run.js'
import { findBrowser } from '../scripts/tools.js'
import { drop } from '../tests/support/drop.js'
import { env, inTurns, median, seconds, show } from './measure.js'

/** The fastest known way: entries, 16 files at a time, small ones whole and large ones into a reused buffer. */
function onlyRead() {
  const list = async (entry) => {
    if (entry.isFile) return [entry]
    const [reader, children] = [entry.createReader(), []]
    for (let batch; !batch || batch.length > 0; children.push(...batch)) {
      batch = await new Promise((resolve) => reader.readEntries(resolve))
    }
    return (await Promise.all(children.map(list))).flat()
  }
  const lane = async (entries) => {
    let [bytes, buffer] = [0, new ArrayBuffer(1 << 20)]
    for (const entry of entries) {
      const file = await new Promise((resolve) => entry.file(resolve))
      if (file.size <= 1 << 18) bytes += (await file.arrayBuffer()).byteLength
      for (let reader = file.size > 1 << 18 && file.stream().getReader({ mode: 'byob' }); reader; ) {
        const { value, done } = await reader.read(new Uint8Array(buffer))
        ;[bytes, buffer, reader] = [bytes + value.length, value.buffer, !done && reader]
      }
    }
    return bytes
  }
  window.ondragover = (event) => event.preventDefault()
  window.result = new Promise((resolve) => {
    window.ondrop = async (event) => {
      event.preventDefault()
      const began = performance.now()
      const entries = (await list(event.dataTransfer.items[0].webkitGetAsEntry())).values()
      const counts = await Promise.all(Array.from({ length: 16 }, () => lane(entries)))
      resolve({ total: performance.now() - began, bytes: counts.reduce((sum, count) => sum + count) })
    }
  })
}

/** Times the viewer from outside, by what it shows. */
function observeViewer() {
  window.result = new Promise((resolve) => {
    const times = { longest: 0 }
    let began
    addEventListener('drop', () => (began = performance.now()), { capture: true })
    new PerformanceObserver((tasks) => {
      for (const { duration } of began ? tasks.getEntries() : []) times.longest = Math.max(times.longest, duration)
    }).observe({ type: 'longtask' })
    new MutationObserver(() => {
      if (!times.first && document.querySelector('.table-row')) times.first = performance.now() - began
      if (times.first && document.querySelector('[title="What was read"]:enabled')) {
        times.total ??= performance.now() - began
        setTimeout(resolve, 200, times)
      }
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled'] })
  })
}

export async function browser(library) {
  const viewer = readFileSync(join(root, 'dist/index.html'))
  const server = createServer((request, response) => {
    response.writeHead(200, { 'content-type': 'text/html' }).end(request.url === '/viewer' ? viewer : '<body>')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const chrome = await chromium.launch({ executablePath: findBrowser(), env })

  const dropOn = (path, script, check) => async () => {
    const page = await chrome.newPage()
    await page.goto(`http://127.0.0.1:${server.address().port}${path}`)
    // Nobody finds a folder to drop sooner than this.
    await page.waitForTimeout(1000)
    await page.evaluate(script)
    await drop(page, join(library.path, 'projects'))
    const result = await page.evaluate(() => window.result)
    await check(page, result)
    await page.close()
    return result
  }
  const hasRightTotals = async (page) => {
    await page.getByRole('button', { name: 'Share', exact: true }).click()
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: /JSON/ }).click(),
    ])
    assert.deepEqual(JSON.parse(readFileSync(await download.path(), 'utf8')).usage, library.usage)
  }
  const hasReadAll = (_, { bytes }) => assert.equal(bytes, library.bytes)

  try {
    const [ours, bare] = await inTurns(
      3,
      dropOn('/viewer', observeViewer, hasRightTotals),
      dropOn('/', onlyRead, hasReadAll),
    )
    const [total, floor] = [ours, bare].map((runs) => median(runs.map((run) => run.total)))
    const share = median(ours.map((run) => (100 * run.first) / run.total))
    const longest = Math.max(...ours.map((run) => run.longest))
    const detail = `${seconds(total)} against ${seconds(floor)}`
    show(
      'Chromium, from drop to all shown, against only reading',
      `${(total / floor).toFixed(2)}x the time`,
      '1.5x',
      total <= 1.5 * floor,
      detail,
    )
    const response = longest ? `the longest task took ${Math.round(longest)} ms` : 'no task took 50 ms'
    show('First session shown', `${share.toFixed(0)}% of that time`, '15%', share <= 15, response)
  } finally {
    await chrome.close()
    server.close()
  }
}

/** The shipped page in Chromium, against a page that only lists and reads the same files. */

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { mkdtempSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { ensureBrowser } from '../scripts/browser.js'
import { root } from '../scripts/run.js'
import { drop } from '../tests/support/drop.js'
import { observeViewer, onlyTakeFiles } from './in-page.js'
import { env, inTurns, median, megabytes, scratch, seconds, show, showTime } from './measure.js'

const ROUNDS = 3
const PATIENCE_MS = 15 * 60_000

/** The profile is on disk, as a user's is: a private window would keep its databases in memory. */
async function withBrowser(library, use) {
  const viewer = readFileSync(join(root, 'dist/index.html'))
  const server = createServer((request, response) => {
    response.writeHead(200, { 'content-type': 'text/html' }).end(request.url === '/index.html' ? viewer : '<body>')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const profile = mkdtempSync(join(scratch, 'browser-'))
  const context = await chromium.launchPersistentContext(profile, { executablePath: ensureBrowser().browser, env })
  context.setDefaultTimeout(PATIENCE_MS / 5)
  try {
    await use(new Visits(context, `http://127.0.0.1:${server.address().port}`, library))
  } finally {
    await context.close()
    server.close()
  }
}

class Visits {
  constructor(context, origin, library) {
    Object.assign(this, { context, origin, library })
  }

  /** Gives `act` a new tab at `path`, in which `script` has run before the page's own. */
  async inTab(path, script, act) {
    const page = await this.context.newPage()
    try {
      if (script) await page.addInitScript(script, false)
      await page.goto(this.origin + path)
      return await act(page)
    } finally {
      await page.close()
    }
  }

  async drop(page, script, argument) {
    // Nobody finds a folder to drop sooner than this.
    await page.waitForTimeout(1000)
    await page.evaluate(script, argument)
    await drop(page, this.library.logs)
    return resultOf(page)
  }

  /** `andThen` may add to the result before the totals are checked. */
  firstDrop(andThen = () => {}) {
    return this.inTab('/index.html', null, async (page) => {
      const result = { ...(await this.drop(page, observeViewer, true)), ...(await andThen(page)) }
      await this.checkTotals(page)
      return result
    })
  }

  async onlyTake(shouldRead) {
    const result = await this.inTab('/', null, (page) => this.drop(page, onlyTakeFiles, shouldRead))
    assert.equal(result.bytes, this.library.bytes)
    return result
  }

  /** By the export with a row for each agent, which stays small. */
  async checkTotals(page) {
    await page.getByRole('button', { name: 'Share', exact: true }).click()
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Agents CSV' }).click(),
    ])
    const unquoted = readFileSync(await download.path(), 'utf8').replace(/"[^"]*"/g, '')
    const [names, ...rows] = unquoted
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(','))
    const total = (name) => rows.reduce((sum, row) => sum + Number(row[names.indexOf(name)]), 0)
    const { requests, outputTokens, cacheReadInputTokens } = this.library.usage
    assert.deepEqual(['requests', 'output_tokens', 'cache_read_tokens'].map(total), [
      requests,
      outputTokens,
      cacheReadInputTokens,
    ])
  }
}

function resultOf(page) {
  const giveUp = (_, reject) => setTimeout(reject, PATIENCE_MS, new Error('The page did not finish.')).unref()
  return Promise.race([page.evaluate(() => window.result), new Promise(giveUp)])
}

const medianOf = (runs, name = 'total') => median(runs.map((run) => run[name]))

export const firstDrop = (library) =>
  withBrowser(library, async (visits) => {
    const [ours, bare] = await inTurns(
      ROUNDS,
      () => visits.firstDrop(),
      () => visits.onlyTake(true),
    )
    showTime('Chromium, first drop, against only reading', medianOf(ours), medianOf(bare), 1.25)
    const longest = Math.max(...ours.map((run) => run.longestTask))
    const share = `${Math.round((100 * medianOf(ours, 'first')) / medianOf(ours))}% of that time`
    show(
      'Its first session shown',
      share,
      '',
      true,
      longest ? `the longest task took ${Math.round(longest)} ms` : 'no task took 50 ms',
    )
  })

export const keptPage = (library) =>
  withBrowser(library, async (visits) => {
    const first = await visits.firstDrop(async (page) => {
      await page.getByRole('button', { name: 'Keep', exact: true }).click()
      await page
        .getByRole('dialog')
        .getByRole('button', { name: /^Keep \d/ })
        .click()
      await page.getByRole('dialog').getByText('Size', { exact: true }).waitFor()
      await page.keyboard.press('Escape')
    })
    const comeBack = () =>
      visits.inTab('/index.html', observeViewer, async (page) => {
        const opened = await resultOf(page)
        const updated = await visits.drop(page, observeViewer, true)
        await page.getByText('Everything was up to date.').waitFor()
        await visits.checkTotals(page)
        return { usable: opened.first, total: updated.total }
      })
    const [ours, bare] = await inTurns(ROUNDS, comeBack, () => visits.onlyTake(false))
    showTime('Chromium, a kept library usable, against the first drop', medianOf(ours, 'usable'), first.total, 0.1)
    showTime('The same brought up to date, against only listing and opening', medianOf(ours), medianOf(bare), 1.25)
  })

/** The peak resident memory of the largest renderer, which holds the page and its workers. Linux only. */
async function rendererMemory(page) {
  const session = await page.context().browser().newBrowserCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  const peak = ({ id }) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))[1] * 1024
  return Math.max(...processInfo.filter(({ type }) => type === 'renderer').map(peak))
}

export const pageMemory = (library) =>
  withBrowser(library, async (visits) => {
    const { memory, withPlan, total } = await visits.firstDrop(async (page) => {
      const memory = await rendererMemory(page)
      await page.getByLabel('Try another change').waitFor()
      return { memory, withPlan: await rendererMemory(page) }
    })
    const measure = `The page's memory on ${(library.bytes / 1e9).toFixed(1)} GB`
    show(measure, megabytes(memory), '1000 MB', memory < 1e9, `${library.files} files in ${seconds(total)}`)
    show('The same once its plan is shown', megabytes(withPlan), '', true, '')
  })

/** The built page, served on loopback, and the things that a user does to it. */

import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { test as base, expect } from '@playwright/test'
import { filesOf } from '../../www/demo/transcript.js'
import { drop, dropAt } from '../support/drop.js'
import { writeFolder } from '../support/folder.js'

export { expect }

export const PAGE = fileURLToPath(new URL('../../dist/index.html', import.meta.url))

export const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = createServer((request, response) => {
        if (request.url !== '/') return response.writeHead(404).end()
        response.writeHead(200, { 'content-type': 'text/html' }).end(readFileSync(PAGE))
      })
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
      await use(`http://127.0.0.1:${server.address().port}/`)
      server.close()
    },
    { scope: 'worker' },
  ],

  /** Every test also fails on an uncaught error or a breach of the page's own policy. */
  viewer: async ({ page, site }, use) => {
    const problems = []
    page.on('pageerror', (error) => problems.push(error.message))
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()))
    const viewer = new Viewer(page, mkdtempSync(join(tmpdir(), 'sidetrace-')))
    await page.goto(site)
    await use(viewer)
    rmSync(viewer.scratch, { recursive: true })
    expect(problems).toEqual([])
  },
})

/** The text of those elements that are too narrow for it. */
export const cutAmong = (locator) =>
  locator.evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent))

export class Viewer {
  constructor(page, scratch) {
    this.page = page
    this.scratch = scratch
    this.title = page.getByRole('heading', { level: 1 })
    this.panel = page.getByRole('region', { name: 'Selected agent' })
    this.transcript = page.getByRole('region', { name: 'Transcript', exact: true })
    this.dialog = page.getByRole('dialog')
    this.found = page.getByRole('status').filter({ hasText: 'found' })
  }

  /** Writes the sessions to a `projects` folder, or lets them grow there, and returns it. */
  write(...sessions) {
    return this.writeFiles(filesOf(...sessions))
  }

  writeFiles(files, name = 'projects') {
    return writeFolder(join(this.scratch, name), files)
  }

  async drop(...paths) {
    await this.page.getByRole('banner').waitFor()
    await drop(this.page, ...paths)
  }

  /** A drop at the foot of the window, which adds to the open logs. */
  add(...paths) {
    return dropAt(this.page, this.page.viewportSize().height - 50, paths)
  }

  async searchAll(text) {
    await this.page.getByLabel('Search everything').fill(text)
    await this.page.keyboard.press('Enter')
  }

  async open(...sessions) {
    await this.drop(this.write(...sessions))
    await this.ready()
  }

  async demo() {
    await this.button('Try a demo').click()
    await this.ready()
  }

  ready() {
    return expect(this.page.getByTitle('What was read')).toBeEnabled()
  }

  async close() {
    await this.button('Open other logs').click()
    await this.button('Close the open logs').click()
  }

  async library() {
    await this.page.getByRole('link', { name: 'Sessions', exact: true }).click()
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true })
  }

  switch(name) {
    return this.page.getByRole('switch', { name })
  }

  tab(name) {
    return this.page.getByRole('tab', { name }).click()
  }

  section(name) {
    return this.page.getByRole('region', { name, exact: true })
  }

  /** A figure at the top of the screen. */
  stat(label) {
    return this.page.locator('.heading dt').getByText(label, { exact: true }).locator('+ dd')
  }

  table(name) {
    return this.page.locator(`.table[aria-label="${name}"]`)
  }

  /** The rows of a long table that are drawn. */
  rows(name) {
    return this.table(name).locator('.table-row')
  }

  /** The name in each of those rows. */
  names(table) {
    return this.rows(table).locator('.cell:first-child .name')
  }

  agent(label) {
    return this.rows('Agents').filter({ has: this.page.locator('.name').getByText(label, { exact: true }) })
  }

  select(label) {
    return this.agent(label).first().locator('.name').click()
  }

  async read(label) {
    await this.select(label)
    await this.tab('Transcript')
  }

  /** Clicks a button and returns the path of the file that it saves. */
  async save(name) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.button(name).click()])
    const path = join(this.scratch, download.suggestedFilename())
    await download.saveAs(path)
    return path
  }
}

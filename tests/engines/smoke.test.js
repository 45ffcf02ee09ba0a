/** The shortest way through the built page, in the engines that the browser tests do not cover. */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { expect } from '@playwright/test'
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js'
import { open } from '../../dist/node/index.js'
import { session } from '../../www/demo/transcript.js'
import { PATIENCE_MS, startFirefox, startWebKit } from './drivers.js'

const PAGE = new URL('../../dist/index.html', import.meta.url).href
const AGENTS = '//*[@aria-label="Agents"]'
const tab = (name) => `//*[@role="tab"][starts-with(., "${name}")]`

const scratch = mkdtempSync(join(tmpdir(), 'sidetrace-engines-'))
const [zip, shared] = [join(scratch, 'logs.zip'), join(scratch, 'shared.html')]
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

async function writeInputs() {
  const main = session({ title: 'Count the stock' }).prompt('Go')
  main.dispatch('counter').skill('stock-audit').finish('There are **nine** teapots.')
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false })
  for (const [path, text] of Object.entries(main.say('Done.').files())) await writer.add(path, new TextReader(text))
  writeFileSync(zip, await writer.close())
  const library = await open(zip)
  await library.ready
  writeFileSync(shared, library.export('html'))
  library.close()
}
await writeInputs()

for (const [engine, start] of Object.entries({ Firefox: startFirefox, WebKit: startWebKit })) {
  describe(engine, () => {
    let browser
    before(async () => {
      browser = await start()
    })
    after(() => browser?.close())
    // An element may be drawn anew between being found and being read.
    const expectText = (xpath, text) =>
      expect(async () => expect(await browser.textOf(xpath)).toContain(text)).toPass({ timeout: PATIENCE_MS })

    test('the demo opens, with its profile', async () => {
      await browser.goto(PAGE)
      await browser.click('//button[. = "Try a demo"]')
      await expectText('//h1', 'Add gift wrapping to checkout')
      await expectText(AGENTS, 'style-guide')
      await browser.click(tab('Profile'))
      await expectText('//*[@aria-label="Sources"]', 'Tool results')
    })

    test('a zip opens, and a transcript is read from it', async () => {
      await browser.goto('about:blank')
      await browser.goto(PAGE)
      await browser.chooseFile('//*[@id="file-input"]', zip)
      await expectText('//h1', 'Count the stock')
      await browser.click(`${AGENTS}//*[@class="name"][. = "counter"]`)
      await browser.click(tab('Transcript'))
      await expectText('//*[@aria-label="Transcript"]//strong', 'nine')
    })

    test('a shared page opens from disk', async () => {
      await browser.goto(pathToFileURL(shared).href)
      await expectText(AGENTS, 'stock-audit')
    })
  })
}

/** The system's Firefox and WebKit, each behind the same few commands. Elements are named by XPath. */

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect } from '@playwright/test'
import puppeteer from 'puppeteer-core'
import { findOnPath } from '../../scripts/run.js'

/** Generous, because a busy machine must not fail a test. */
export const PATIENCE_MS = 90_000

function need(variable, names, debianPackage) {
  const path = process.env[variable] ?? findOnPath(names)
  if (!path) throw new Error(`${names[0]} was not found. Install it (Debian: ${debianPackage}), or set ${variable}.`)
  return path
}

/** Puppeteer drives a stock Firefox through WebDriver BiDi. Playwright needs a build of its own. */
export async function startFirefox() {
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: need('SIDETRACE_FIREFOX', ['firefox-esr', 'firefox'], 'firefox-esr'),
    defaultViewport: { width: 1280, height: 900 },
    timeout: PATIENCE_MS,
    // Puppeteer turns this off, and a page from disk would then be allowed more than it is for a user.
    extraPrefsFirefox: { 'security.fileuri.strict_origin_policy': true },
  })
  const page = await browser.newPage()
  page.setDefaultTimeout(PATIENCE_MS)
  const first = (xpath) => page.waitForSelector(`xpath/${xpath}`)
  return {
    goto: (url) => page.goto(url),
    click: async (xpath) => (await first(xpath)).click(),
    chooseFile: async (xpath, path) => (await first(xpath)).uploadFile(path),
    textOf: async (xpath) => (await first(xpath)).evaluate((element) => element.textContent),
    close: () => browser.close(),
  }
}

/** WebKitGTK speaks classic WebDriver, and needs a display. */
export async function startWebKit() {
  const driver = need('SIDETRACE_WEBKIT_DRIVER', ['WebKitWebDriver'], 'webkit2gtk-driver')
  const xvfb = need('SIDETRACE_XVFB_RUN', ['xvfb-run'], 'xvfb xauth')
  const port = await freePort()
  // A group of its own, so that the display and the browser end with it.
  const group = spawn(xvfb, ['--auto-servernum', driver, `--port=${port}`], { detached: true, stdio: 'ignore' })
  const stop = () => process.kill(-group.pid)
  const send = async (path, body, method = body ? 'POST' : 'GET') => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) })
    const { value } = await response.json()
    if (!response.ok) throw new Error(`${path}: ${value.error}. ${value.message}`)
    return value
  }
  try {
    await expect(() => send('/status')).toPass({ timeout: PATIENCE_MS })
    const { sessionId } = await send('/session', { capabilities: {} })
    const session = `/session/${sessionId}`
    await send(`${session}/timeouts`, { implicit: PATIENCE_MS })
    await send(`${session}/window/rect`, { width: 1280, height: 900 })
    const first = async (xpath) => {
      const element = await send(`${session}/element`, { using: 'xpath', value: xpath })
      return `${session}/element/${Object.values(element)[0]}`
    }
    return {
      goto: (url) => send(`${session}/url`, { url }),
      click: async (xpath) => send(`${await first(xpath)}/click`, {}),
      chooseFile: async (xpath, text) => send(`${await first(xpath)}/value`, { text }),
      textOf: async (xpath) => send(`${await first(xpath)}/property/textContent`),
      close: () => send(session, undefined, 'DELETE').finally(stop),
    }
  } catch (error) {
    stop()
    throw error
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

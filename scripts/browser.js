/** Finds the browsers and drivers for the tests, and installs them where they are missing. */

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { attempt, fail, findOnPath, output, say } from './run.js'
import { cache } from './tools.js'

const DOWNLOADS = join(cache, 'chrome')
/** Holds the paths of what was downloaded. */
const DOWNLOAD_RECORD = join(DOWNLOADS, 'paths.json')
/** The last major version that runs on Node 20. */
const DOWNLOADER = '@puppeteer/browsers@2'

const SYSTEM_PACKAGES = { 'apt-get': ['chromium', 'chromium-driver'], dnf: ['chromium', 'chromedriver'] }

const INSTALL_BY_HAND = `the tests need Chromium and its driver, and neither the system's packages nor a download gave them. Install them:
  Debian:  sudo apt-get install chromium chromium-driver
  Fedora:  sudo dnf install chromium chromedriver
  macOS:   brew install --cask google-chrome chromedriver
or set SIDETRACE_BROWSER and CHROMEDRIVER to their paths.`

/** A driver works only with its own version of the browser, so the two always come from one place. */
function find() {
  const usual = [
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  ]
  const names = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome']
  const installed = {
    browser: process.env.SIDETRACE_BROWSER || (findOnPath(names) ?? usual.find(existsSync)),
    driver: process.env.CHROMEDRIVER || findOnPath(['chromedriver']),
  }
  const downloaded = existsSync(DOWNLOAD_RECORD) ? JSON.parse(readFileSync(DOWNLOAD_RECORD, 'utf8')) : {}
  return [installed, downloaded].find(({ browser = '', driver = '' }) => existsSync(browser) && existsSync(driver))
}

/** Installs packages of the system, where that needs no password. Whether it succeeded. */
function installSystemPackages(byManager) {
  const manager = Object.keys(byManager).find((name) => findOnPath([name]))
  if (!manager) return false
  const prefix = [...(process.getuid() === 0 ? [] : ['sudo', '-n']), 'env', 'DEBIAN_FRONTEND=noninteractive', manager]
  const asRoot = (...args) =>
    attempt(prefix[0], [...prefix.slice(1), ...args], { stdio: ['ignore', 'ignore', 2], timeout: 900_000 })
  say(`installing ${byManager[manager].join(', ')} with ${manager}`)
  if (manager === 'apt-get') asRoot('update', '-qq')
  return asRoot('install', '-y', '-q', ...byManager[manager])
}

/** Chrome for Testing, which Google publishes with a driver for each version. */
function download() {
  say(`downloading Chrome and its driver into ${DOWNLOADS}`)
  mkdirSync(DOWNLOADS, { recursive: true })
  const install = (name) => {
    const printed = output('npm', ['exec', '--yes', '--', DOWNLOADER, 'install', name], {
      cwd: DOWNLOADS,
      timeout: 900_000,
    })
    return /^\w+@(?<version>\S+) (?<path>.+)$/m.exec(printed ?? '')?.groups
  }
  const browser = install('chrome@stable')
  const driver = browser && install(`chromedriver@${browser.version}`)
  if (driver) writeFileSync(DOWNLOAD_RECORD, JSON.stringify({ browser: browser.path, driver: driver.path }))
}

/** Gives the paths of `browser` and `driver`. */
export function ensureBrowser() {
  for (const name of ['SIDETRACE_BROWSER', 'CHROMEDRIVER']) {
    if (process.env[name] && !existsSync(process.env[name])) fail(`${name} names no file: ${process.env[name]}`)
  }
  // Ubuntu's package is a snap, which cannot read the tests' temporary folders.
  if (!find() && !output('snap', ['version'])) installSystemPackages(SYSTEM_PACKAGES)
  if (!find()) download()
  return find() ?? fail(INSTALL_BY_HAND)
}

const OTHER_ENGINE_PACKAGES = ['firefox-esr', 'webkit2gtk-driver', 'xvfb', 'xauth']

/** Whether Firefox and WebKit are there for their smoke tests. */
function hasOtherEngines() {
  const commands = {
    SIDETRACE_FIREFOX: ['firefox-esr', 'firefox'],
    SIDETRACE_WEBKIT_DRIVER: ['WebKitWebDriver'],
    SIDETRACE_XVFB_RUN: ['xvfb-run'],
  }
  return Object.entries(commands).every(([variable, names]) => process.env[variable] || findOnPath(names))
}

export function ensureOtherEngines() {
  // Ubuntu has no firefox-esr, so it is asked for only where there is no Firefox.
  const packages = OTHER_ENGINE_PACKAGES.filter((name) => name !== 'firefox-esr' || !findOnPath(['firefox']))
  if (!hasOtherEngines()) installSystemPackages({ 'apt-get': packages })
  if (!hasOtherEngines()) fail(`the engines tests need Debian's ${packages.join(', ')}, or their like.`)
}

/** A kept library in IndexedDB, through the package. What the page does with it is tested with the page. */

import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test } from '@playwright/test'
import { filesOf, session } from '../../www/demo/transcript.js'
import { restoreDatabase } from '../support/database.js'
import { asThen, withoutPaths } from '../support/figures.js'

const ORIGIN = 'http://localhost'
const BUNDLE = fileURLToPath(new URL('../../dist/browser/index.js', import.meta.url))

const talk = () => session().prompt('Go').say('Going.')

/** A tab with the package, and with `read(files)`, which opens the kept library on some files. */
async function openTab(context, origin = ORIGIN) {
  const page = await context.newPage()
  await page.route(`${origin}/**`, (route) =>
    route.fulfill(route.request().url().endsWith('.js') ? { path: BUNDLE } : { contentType: 'text/html', body: '' }),
  )
  await page.goto(origin)
  await page.evaluate(async () => {
    globalThis.sidetrace = await import('/index.js')
    globalThis.asFiles = (files) => Object.entries(files).map(([path, text]) => new File([text], `projects/${path}`))
    globalThis.read = async (files) => {
      globalThis.library = await sidetrace.open(asFiles(files), { keep: 'test' })
      await library.ready
      return { requests: library.totals().usage.requests, error: library.kept.error?.message }
    }
  })
  return page
}

const read = (page, ...sessions) => page.evaluate((files) => read(files), filesOf(...sessions))
const databases = (page) => page.evaluate(() => indexedDB.databases())

test('nothing is stored until there is something to keep, and all of it comes back', async ({ context }) => {
  const page = await openTab(context)
  expect([await page.evaluate(() => sidetrace.findKept('test')), await databases(page)]).toEqual([null, []])
  await read(page, ...Array.from({ length: 450 }, talk))
  const report = await page.evaluate(() => library.report())

  const later = await openTab(context)
  expect(await read(later)).toEqual({ requests: 450 })
  expect(await later.evaluate(() => library.report())).toEqual(report)
  expect(await later.evaluate(() => library.kept.stored.sessions)).toBe(450)
})

test('two tabs lose nothing of each other, and one hears when the other forgets', async ({ context }) => {
  const [one, other, shared] = [await openTab(context), await openTab(context), talk()]
  await read(one, shared)
  await read(other)
  const add = (page, files) => page.evaluate((files) => library.add(asFiles(files)), files)
  const [shorter, longer] = [filesOf(shared.say('More.'), talk()), filesOf(shared.say('Yet more.'), talk())]
  await Promise.all([add(one, longer), add(other, shorter)])
  expect(await read(await openTab(context))).toEqual({ requests: 3 + 1 + 1 })

  await one.evaluate(() => sidetrace.forgetKept('test'))
  expect([await other.evaluate(() => library.kept), await databases(other)]).toEqual([null, []])
})

test('a full quota is reported, and what was kept stays', async ({ context }) => {
  const page = await openTab(context)
  const devtools = await context.newCDPSession(page)
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: ORIGIN, quotaSize: 200_000 })
  expect(await read(page, talk())).toEqual({ requests: 1 })
  expect(await read(page, ...Array.from({ length: 450 }, talk))).toEqual({
    requests: 451,
    error: expect.stringMatching(/no more storage\. What was kept before is safe/),
  })
  expect(await read(await openTab(context))).toEqual({ requests: 1 })
})

test('on an origin that is known to be shared, nothing is stored or read without the passphrase', async ({
  context,
}) => {
  const [origin, passphrase] = ['https://example.github.io', 'plums and rye in autumn']
  const unlock = (page, typed) => page.evaluate((typed) => sidetrace.unlockKept('test', typed), typed)
  const page = await openTab(context, origin)
  expect([(await read(page, talk())).error, await databases(page)]).toEqual([expect.stringMatching(/passphrase/), []])
  await expect(unlock(page, 'short')).rejects.toThrow(/10 characters/)
  await unlock(page, passphrase)
  await page.evaluate(() => library.keep('test'))

  const later = await openTab(context, origin)
  expect(await later.evaluate(() => sidetrace.findKept('test'))).toMatchObject({ sessions: 1, encryption: 'locked' })
  await expect(read(later)).rejects.toThrow(/has a passphrase/)
  await unlock(later, passphrase)
  expect(await read(later)).toEqual({ requests: 1 })
})

test('a library that was encrypted by an earlier release opens whole', async ({ context }) => {
  const reportIn = async (origin, fixture) => {
    const page = await openTab(context, origin)
    await restoreDatabase(page, fixture)
    return page.evaluate(async (isEncrypted) => {
      if (isEncrypted) await sidetrace.unlockKept('library', 'plums and rye in autumn')
      return sidetrace.parse([], { keep: 'library' })
    }, Boolean(fixture))
  }
  const report = await reportIn('https://example.github.io', 'encrypted-database-v2.json')
  expect(report.sessions).toHaveLength(3)
  expect(report).toEqual(await reportIn(ORIGIN))
})

test('the database that 9e29f3c kept opens with every figure', async ({ context }) => {
  const page = await openTab(context, ORIGIN)
  await restoreDatabase(page)
  const { sessions } = await page.evaluate(() => sidetrace.parse([], { keep: 'library' }))
  const report = JSON.parse(readFileSync(new URL('../fixtures/saved/9e29f3c/report.json', import.meta.url), 'utf8'))
  const then = report.sessions.slice(0, 3)
  expect(withoutPaths(asThen(sessions, then))).toEqual(withoutPaths(then))
})

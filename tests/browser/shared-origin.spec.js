/** Where other pages share the origin, one of them looks at all that the page has stored. */

import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { session } from '../../www/demo/transcript.js'
import { restoreDatabase } from '../support/database.js'
import { expect, PAGE, test } from './viewer.js'

const PASSPHRASE = 'plums and rye in autumn'
const NEIGHBOUR = '<!doctype html><title>Another page</title>'

/** Each gives the address of the viewer, and that of its neighbour. Nothing leaves the browser. */
const hosted = (origin, path) => async (context) => {
  await context.route(`${origin}/**`, (route) =>
    route.fulfill({
      contentType: 'text/html',
      body: route.request().url().endsWith('/other/') ? NEIGHBOUR : readFileSync(PAGE),
    }),
  )
  return [origin + path, `${origin}/other/`]
}
const PLACES = {
  'from disk': async (_, viewer) => {
    const folder = viewer.writeFiles({ 'elsewhere/other.html': NEIGHBOUR }, 'disk')
    copyFileSync(PAGE, join(folder, 'index.html'))
    return ['index.html', 'elsewhere/other.html'].map((path) => pathToFileURL(join(folder, path)).href)
  },
  'on GitHub Pages': hosted('https://example.github.io', '/'),
  'below the top of a site': hosted('http://localhost', '/tools/sidetrace/'),
}

/** Every stored key and value as a page can get them: the text, and how many items are unencrypted bytes or handles. */
async function seenFrom(context, address) {
  const page = await context.newPage()
  await page.goto(address)
  const seen = await page.evaluate(async () => {
    const seen = { text: JSON.stringify({ ...localStorage }), items: 0, plain: 0, handles: 0 }
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)))
    const look = (value) => {
      if (value instanceof FileSystemHandle) seen.handles++
      else if (value instanceof CryptoKey) seen.text += 'a key'
      else if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) seen.text += new TextDecoder().decode(value)
      else if (value instanceof Map) look([...value])
      else if (value && typeof value === 'object') Object.values(value).forEach(look)
      else seen.text += String(value)
    }
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name))
      for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName)
        const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())])
        seen.items += values.length
        seen.plain += values.filter((value) => value instanceof Uint8Array).length
        look([keys, values])
      }
      database.close()
    }
    return seen
  })
  await page.close()
  return seen
}

async function choosePassphrase({ dialog }, action) {
  await dialog.getByLabel('Passphrase').fill(PASSPHRASE)
  await dialog.getByLabel('The same again').fill(PASSPHRASE)
  await dialog.getByRole('button', { name: action }).click()
  await expect(dialog.getByRole('button', { name: 'Update' })).toBeEnabled()
  await expect(dialog.getByText('Size', { exact: true })).toBeVisible()
  await expect(dialog.getByRole('status')).not.toHaveText('Saving…')
}

async function typePassphrase(page, passphrase) {
  await page.getByLabel('Passphrase').fill(passphrase)
  await page.keyboard.press('Enter')
}

for (const [place, addresses] of Object.entries(PLACES)) {
  test(`${place}, a library is kept only under a passphrase`, async ({ context, page, viewer }) => {
    const [own, neighbour] = await addresses(context, viewer)
    await page.goto(own)
    await page.getByLabel('Keep on this device').check()
    await expect(page.getByLabel('Remember the folder I choose')).toBeHidden()
    await viewer.open(
      ...['Zebra payroll', 'Zebra merger'].map((title) => session({ title }).prompt(title).say('Done.')),
    )
    await expect(viewer.dialog).toContainText('sidetrace serve')
    expect((await seenFrom(context, neighbour)).items).toBe(0)

    await choosePassphrase(viewer, 'Keep 2 sessions')
    const seen = await seenFrom(context, neighbour)
    expect([seen.items > 2, seen.plain]).toEqual([true, 0])
    expect(seen.text).not.toMatch(/Zebra|home\/dev|5e551040|a key|plums/)

    await page.reload()
    await typePassphrase(page, 'not the passphrase')
    await expect(page.getByRole('alert')).toHaveText('That is not the passphrase of this library.')
    await typePassphrase(page, PASSPHRASE)
    await expect(viewer.rows('Sessions').filter({ hasText: 'Zebra' })).toHaveCount(2)
  })

  test(`${place}, what an earlier release kept opens, and is encrypted whole`, async ({ context, page, viewer }) => {
    const [own, neighbour] = await addresses(context, viewer)
    await page.goto(neighbour)
    await restoreDatabase(page)
    expect((await seenFrom(context, neighbour)).text).toContain('home/dev')

    await page.goto(own)
    await expect(viewer.dialog).toContainText('Other pages can read this kept library')
    const exported = async () => JSON.parse(readFileSync(await viewer.save('Export'), 'utf8')).sessions
    const before = await exported()
    expect(before).toHaveLength(3)
    await choosePassphrase(viewer, 'Encrypt the library')
    const seen = await seenFrom(context, neighbour)
    expect([seen.plain, seen.text.includes('home/dev')]).toEqual([0, false])

    await page.reload()
    await typePassphrase(page, PASSPHRASE)
    await viewer.ready()
    await viewer.button('Kept').click()
    expect(await exported()).toEqual(before)
  })
}

test('a folder that an earlier release remembered opens once more, and leaves the storage', async ({
  context,
  page,
  viewer,
}) => {
  const [own, neighbour] = await PLACES['on GitHub Pages'](context)
  await page.goto(neighbour)
  await page.evaluate(
    async ([[path, text]]) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('logs', { create: true })
      const file = await (await folder.getFileHandle(path.split('/').at(-1), { create: true })).createWritable()
      await file.write(text)
      await file.close()
      const request = indexedDB.open('sidetrace', 1)
      request.onupgradeneeded = () => request.result.createObjectStore('folders').put(folder, 'last')
      await new Promise((resolve) => (request.onsuccess = resolve))
      request.result.close()
    },
    Object.entries(session({ title: 'Remembered' }).prompt('Go').say('Done.').files()),
  )
  expect((await seenFrom(context, neighbour)).handles).toBe(1)

  await page.goto(own)
  await viewer.button('Reopen logs').click()
  await expect(viewer.title).toHaveText('Remembered')
  await viewer.button('Keep').click()
  await choosePassphrase(viewer, 'Keep 1 session')
  expect((await seenFrom(context, neighbour)).handles).toBe(0)
})

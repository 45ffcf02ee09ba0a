import { randomBytes } from 'node:crypto'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { session } from '../../www/demo/transcript.js'
import { expect, test, Viewer } from './viewer.js'

const start = (title, day) =>
  session({ title, startedAt: `2026-12-0${day}T09:00:00Z` })
    .prompt(`Work on ${title}`)
    .say('Done.', { output: 50_000 })

async function keep(viewer) {
  await viewer.button('Keep').click()
  await viewer.dialog.getByRole('button', { name: /^Keep \d/ }).click()
  await expect(viewer.dialog.getByText('Size', { exact: true }).locator('+ dd')).toHaveText(/\d+ kB/)
  await viewer.button('Close').click()
}

test('a kept library opens by itself after the browser restarts', async ({
  playwright,
  launchOptions,
  site,
  viewer,
}) => {
  const visit = async (act) => {
    const context = await playwright.chromium.launchPersistentContext(join(viewer.scratch, 'browser'), launchOptions)
    try {
      const page = await context.newPage()
      await page.goto(site)
      await act(new Viewer(page, viewer.scratch))
    } finally {
      await context.close()
    }
  }
  let cost
  await visit(async (first) => {
    await first.page.getByLabel('Keep on this device').check()
    await first.open(start('One', 1), start('Two', 2))
    await expect(first.button('Kept')).toBeVisible()
    cost = await first.stat('Cost').textContent()
  })
  await visit(async (second) => {
    await expect(second.names('Sessions')).toHaveText(['shop', 'Two', 'One'])
    await expect(second.stat('Cost')).toHaveText(cost)
    await second.searchAll('Work')
    await expect(second.page.getByRole('tabpanel')).toContainText('Update the library')
  })
})

test('a drop brings it up to date, and a session whose log is gone stays, marked', async ({ page, viewer }) => {
  const [gone, growing] = [start('Gone', 1), start('Growing', 2)]
  await viewer.open(gone, growing)
  await keep(viewer)
  const goneRow = viewer.rows('Sessions').filter({ hasText: 'Gone' })
  const goneCost = await goneRow.getByRole('gridcell').last().textContent()

  rmSync(join(viewer.scratch, 'projects', gone.path))
  const folder = viewer.write(growing.say('And more.'), start('New', 3))
  await page.reload()
  await expect(viewer.title).toHaveText('2 sessions')
  await viewer.drop(folder)
  await expect(page.getByRole('alert')).toHaveText(
    '1 session added, 1 session updated. The logs of 1 session are gone, and the figures are kept.',
  )
  await expect(viewer.rows('Sessions').filter({ hasText: 'logs gone' })).toHaveText([/Gone/])
  await expect(goneRow.getByRole('gridcell').last()).toHaveText(goneCost)
  await viewer.names('Sessions').getByText('Growing').click()
  await viewer.read('main')
  await expect(viewer.transcript).toContainText('And more.')

  await viewer.button('Kept').click()
  await expect(viewer.dialog.getByText('Sessions', { exact: true }).locator('+ dd')).toHaveText('3')
  const { sessions } = JSON.parse(readFileSync(await viewer.save('Export'), 'utf8'))
  expect(sessions.map(({ title }) => title)).toEqual(['New', 'Growing', 'Gone'])
})

test('one click updates it from the folder that was picked', async ({ page, viewer }) => {
  // The browser's private file system gives handles that need no prompt after a reload.
  const put = (main) =>
    page.evaluate(async ([[path, text]]) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('logs', { create: true })
      const file = await (await folder.getFileHandle(path.split('/').at(-1), { create: true })).createWritable()
      await file.write(text)
      await file.close()
      window.showDirectoryPicker = async () => folder
    }, Object.entries(main.files()))
  await put(start('One', 1))
  await viewer.button('Choose a folder').click()
  await viewer.ready()
  await keep(viewer)
  await put(start('Two', 2))
  await page.reload()
  await viewer.button('Update').click()
  await expect(page.getByRole('alert')).toHaveText('1 session added.')
  await viewer.library()
  await expect(viewer.title).toHaveText('2 sessions')
})

test('nothing is stored unasked, and Forget asks first and leaves nothing', async ({ page, viewer }) => {
  const databases = () => page.evaluate(() => indexedDB.databases())
  await viewer.open(start('One', 1), start('Two', 2))
  expect(await databases()).toEqual([])
  await keep(viewer)
  await page.reload()
  await viewer.button('Kept').click()
  await viewer.button('Forget').click()
  expect(await databases()).not.toEqual([])
  await viewer.button('Delete it').click()
  await expect(viewer.title).toHaveText('See what your agents did')
  expect(await databases()).toEqual([])
  await page.reload()
  await expect(viewer.title).toHaveText('See what your agents did')
})

test('other logs can be looked at without keeping them', async ({ page, viewer }) => {
  await viewer.open(start('One', 1), start('Two', 2))
  await keep(viewer)
  await viewer.add(viewer.writeFiles(start('Borrowed', 3).files(), 'other'))
  await expect(viewer.title).toHaveText('Borrowed')
  await viewer.button('Open other logs').click()
  await page.getByRole('button', { name: 'Open the 2 kept sessions' }).click()
  await expect(viewer.names('Sessions')).toHaveText(['shop', 'Two', 'One'])
})

test('keeping says that the open sessions join those that are kept already', async ({ page, viewer }) => {
  await viewer.open(start('One', 1), start('Two', 2))
  await keep(viewer)
  await viewer.add(viewer.writeFiles(start('Three', 3).files(), 'other'))
  await expect(viewer.title).toHaveText('Three')
  await viewer.button('Keep').click()
  await expect(viewer.dialog).toContainText('This device already keeps 2 sessions.')
  await viewer.button('Keep 1 session').click()
  await expect(page.locator('.notice')).toHaveText('Kept, together with 2 sessions that this device had already.')
})

test('a full quota gets a message, and loses nothing that was kept', async ({ page, site, viewer }) => {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(site).origin, quotaSize: 200_000 })
  await viewer.open(start('One', 1), start('Two', 2))
  await keep(viewer)
  const large = start('Large', 3)
  for (let call = 0; call < 2000; call++) large.tool('Bash', { command: randomBytes(80).toString('hex') }, { grow: 1 })
  await viewer.open(large)
  await expect(page.getByRole('alert').first()).toContainText('What was kept before is safe')
  await page.reload()
  await expect(viewer.names('Sessions')).toHaveText(['shop', 'Two', 'One'])
})

test('sessions whose folder was not opened are not called gone', async ({ page, viewer }) => {
  const gone = start('Gone', 1)
  await viewer.open(gone, start('One', 2), start('Two', 3))
  await keep(viewer)
  rmSync(join(viewer.scratch, 'projects', gone.path))
  await page.reload()
  await expect(viewer.title).toHaveText('3 sessions')
  await viewer.drop(join(viewer.scratch, 'projects'))
  await expect(page.getByRole('alert')).toHaveText('The logs of 1 session are gone, and the figures are kept.')
  await viewer.button('Kept').click()
  await expect(viewer.dialog.getByRole('status')).toBeEmpty()

  await page.reload()
  await expect(viewer.title).toHaveText('3 sessions')
  const other = session({ title: 'Other', cwd: '/home/dev/blog' }).prompt('Go').say('Done.')
  await viewer.drop(viewer.writeFiles(other.files(), 'other'))
  await expect(page.getByRole('alert')).toHaveText('1 session added.')
  await expect(viewer.rows('Sessions').filter({ hasText: 'logs gone' })).toHaveText([/Gone/])
  await expect(viewer.rows('Sessions').filter({ hasText: 'not opened' })).toHaveText([/Two/, /One/])
  await viewer.button('Kept').click()
  await viewer.button('Forget').click()
  await expect(viewer.dialog.getByRole('alert')).toContainText('the only record of 1 session.')
  await viewer.button('Close').click()

  await viewer.names('Sessions').getByText('One', { exact: true }).click()
  await expect(viewer.button('Resume')).toBeVisible()
  await page.goBack()
  await viewer.names('Sessions').getByText('Gone').click()
  await expect(viewer.title).toHaveText('Gone')
  await expect(viewer.button('Resume')).toBeHidden()
})

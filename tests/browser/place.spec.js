import { utimesSync } from 'node:fs'
import { join } from 'node:path'
import { filesOf, session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const many = () =>
  Array.from({ length: 80 }, (_, index) =>
    session({ title: `Run ${index}` })
      .prompt('Go')
      .skill(`skill-${index}`)
      .say('Done.', { output: 1000 * (index + 1) }),
  )

test('sort, grouping, scroll and the keyboard’s row outlast Back and a reload', async ({ page, viewer }) => {
  const folder = viewer.write(...many())
  await viewer.drop(folder)
  await viewer.ready()
  await viewer.switch('Group by project').click()
  await viewer.button('Cost').click()
  const table = viewer.table('Sessions')
  const cursor = table.locator('.cursor')
  for (const key of ['End', 'ArrowUp', 'ArrowUp']) await table.press(key)
  await expect(cursor).toContainText('Run 2')
  await expect(cursor).toBeInViewport()
  const box = await cursor.boundingBox()
  await page.keyboard.press('Enter')
  await expect(viewer.title).toHaveText('Run 2')
  await page.goBack()
  await expect(table).toBeFocused()
  await expect.poll(() => cursor.boundingBox()).toEqual(box)

  await page.keyboard.press('ArrowUp')
  await page.reload()
  await viewer.drop(folder)
  await expect(cursor).toContainText('Run 3')
  await expect(cursor).toBeInViewport()
  await expect(viewer.switch('Group by project')).not.toBeChecked()
})

test('each history entry has its own arrangement', async ({ page, viewer }) => {
  await viewer.open(...many().slice(0, 3))
  const costHead = page.getByRole('columnheader', { name: 'Cost', exact: true })
  await viewer.button('Cost').click()
  await page.getByRole('combobox', { name: 'Agent type' }).selectOption('main')
  await viewer.button('Cost').click()
  await expect(costHead).toHaveAttribute('aria-sort', 'ascending')
  await page.goBack()
  await expect(costHead).toHaveAttribute('aria-sort', 'descending')
  await page.goForward()
  await expect(costHead).toHaveAttribute('aria-sort', 'ascending')
})

test('an address of the first release leads to its place', async ({ page, site, viewer }) => {
  const main = session({ title: 'Linked' }).prompt('Go').skill('tax')
  await page.goto(`${site}#list=skills&text=linked&session=${main.sessionId}&tab=skills&agent=main&view=transcript`)
  await viewer.open(main, ...many().slice(0, 2))
  await expect(viewer.transcript).toContainText('tax')
  await viewer.library()
  await expect(viewer.title).toHaveText('1 of 3 sessions')
  await expect(page.locator('.matrix tbody th')).toHaveText(['tax'])
})

test('typing a date makes one history entry', async ({ page, viewer }) => {
  await viewer.open(...many().slice(0, 2))
  const from = page.getByLabel('from', { exact: true })
  const entries = await page.evaluate(() => history.length)
  await from.pressSequentially('12242026')
  await expect(page).toHaveURL(/from=2026-12-24/)
  expect(await page.evaluate(() => history.length)).toBe(entries + 1)
  await page.goBack()
  await expect(from).toHaveValue('')
})

test('column heads and the link to Compare stay in view', async ({ page, viewer }) => {
  await viewer.open(...many())
  const table = viewer.table('Sessions')
  for (const key of ['ArrowDown', 'Space', 'PageDown', 'PageDown', 'Space']) await table.press(key)
  await expect(page.getByRole('link', { name: 'Compare the two' })).toBeInViewport()
  await expect(table.getByRole('columnheader', { name: 'Started' })).toBeInViewport()
  await viewer.tab('Skills')
  await page.locator('.matrix tbody th').last().scrollIntoViewIfNeeded()
  await expect(page.getByRole('columnheader', { name: 'Uses' })).toBeInViewport()
})

test('typing in the filter, or arrowing through a picker, makes one history entry', async ({ page, viewer }) => {
  await viewer.open(...many().slice(0, 5))
  await page.getByLabel('Filter sessions').pressSequentially('skill-3')
  await expect(viewer.title).toHaveText('1 of 5 sessions')
  await page.goBack()
  await expect(viewer.title).toHaveText('5 sessions')

  await viewer.tab('Compare')
  const picker = page.getByLabel('Session A')
  const before = await picker.inputValue()
  for (let step = 0; step < 3; step++) await picker.press('ArrowDown')
  await expect(picker).not.toHaveValue(before)
  await page.goBack()
  await expect(picker).toHaveValue(before)
})

test('the Skills table keeps its length and its scroll through Back and a reload', async ({ page, viewer }) => {
  const sessions = many()
  for (const type of ['builder', 'reviewer', 'tester']) sessions[0].dispatch(type, { preloads: ['style'] }).finish()
  const folder = viewer.write(...sessions)
  await page.setViewportSize({ width: 390, height: 800 })
  await viewer.drop(folder)
  await viewer.ready()
  await viewer.tab('Skills')
  await viewer.button('31 more').click()
  const last = page.locator('.matrix tbody th a').last()
  await last.scrollIntoViewIfNeeded()
  const top = () => viewer.section('Skills table').evaluate((area) => area.scrollTop)
  const left = await top()
  expect(left).toBeGreaterThan(1000)
  await last.click()
  await expect(viewer.title).toHaveText('1 of 80 sessions')
  await page.goBack()
  await expect.poll(top).toBe(left)
  await page.reload()
  await viewer.drop(folder)
  await expect.poll(top).toBe(left)
})

test('other logs do not inherit filters and ticks, after a reload or on Back', async ({ page, viewer }) => {
  const folderOf = (name) => viewer.writeFiles(filesOf(...many().slice(0, 3)), name)
  const narrow = async () => {
    await viewer.ready()
    await viewer.rows('Sessions').getByRole('checkbox').first().check()
    await page.getByLabel('Filter sessions').fill('skill-1')
    await expect(viewer.title).toHaveText('1 of 3 sessions')
  }
  const expectFresh = async () => {
    await expect(viewer.title).toHaveText('3 sessions')
    await expect(page.getByText('Tick one more session')).toBeHidden()
  }
  await viewer.drop(folderOf('first'))
  await narrow()
  await page.reload()
  await viewer.drop(folderOf('second'))
  await expectFresh()
  await narrow()
  await viewer.drop(folderOf('third'))
  await expectFresh()
  await viewer.ready()
  await page.goBack()
  await expect(page).not.toHaveURL(/text=/)
  await expectFresh()
})

test('Cancel after some sessions have arrived goes back to the start without a message', async ({ page, viewer }) => {
  // No worker is ever told of the oldest log, which is read last, so the read goes on however fast the machine is.
  const oldest = session({ cwd: '/home/dev/stuck' }).prompt('Go').say('Done.')
  const folder = viewer.write(oldest, ...many(), ...many())
  utimesSync(join(folder, oldest.path), 0, 0)
  await page.evaluate((id) => {
    const { postMessage } = Worker.prototype
    Worker.prototype.postMessage = function (...message) {
      if (!JSON.stringify(message[0]).includes(id)) postMessage.apply(this, message)
    }
  }, oldest.sessionId)
  await viewer.drop(folder)
  await expect(page.getByRole('link', { name: 'Sessions', exact: true })).toBeVisible()
  await viewer.button('Cancel').click()
  await expect(viewer.title).toHaveText('See what your agents did')
  await expect(page.getByRole('alert')).toBeHidden()
})

test('"Open other logs" has a label, and the open logs stay until others are read', async ({ page, viewer }) => {
  await viewer.open(...many().slice(0, 2))
  await expect(page.getByText('Open other logs')).toBeVisible()
  await viewer.button('Open other logs').click()
  await page.keyboard.press('Escape')
  await expect(viewer.title).toHaveText('2 sessions')
  await viewer.button('Open other logs').click()
  await viewer.dialog.locator('#folder-input').setInputFiles(viewer.writeFiles(filesOf(...many().slice(0, 3)), 'other'))
  await expect(viewer.title).toHaveText('3 sessions')
  await viewer.close()
  await expect(viewer.title).toHaveText('See what your agents did')
})

import { session } from '../../www/demo/transcript.js'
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

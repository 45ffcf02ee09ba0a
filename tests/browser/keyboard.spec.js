/** The focus is never lost, and never out of sight. */

import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const start = (title) => session({ title }).prompt('Go').say('Done.')

test('when what had the focus is gone, the tab or the new title takes it', async ({ page, viewer }) => {
  await viewer.open(start('One'), start('Two'))
  await viewer.tab('Spend')
  await viewer.table('Spend').press('p')
  await expect(page.getByRole('tab', { name: 'Profile' })).toBeFocused()
  await viewer.button('Clear filters').press('Enter')
  await expect(page.getByRole('tab', { name: 'Profile' })).toBeFocused()
  await viewer.tab('Sessions')
  for (const key of ['End', 'Enter']) await viewer.table('Sessions').press(key)
  await expect(viewer.title).toHaveText(/One|Two/)
  await expect(viewer.title).toBeFocused()
})

test('the focus stays in a dialog whose button has been replaced', async ({ viewer }) => {
  await viewer.open(start('One'), start('Two'))
  await viewer.button('Keep').press('Enter')
  await viewer.button('Keep 2 sessions').press('Enter')
  await expect(viewer.button('Export')).toBeVisible()
  await expect(viewer.dialog.locator(':focus')).toBeVisible()
})

test('the list of keys has those of Spend and of the profile', async ({ page, viewer }) => {
  await viewer.open(start('One'), start('Two'))
  await page.keyboard.press('?')
  await expect(viewer.dialog).toContainText(/profile of a row of Spend.*Try less of a source/)
})

test('Tab into a long table shows the row that the keys act on', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 400 })
  const main = session({ billing: { startTokens: 9000 } }).prompt('Go')
  for (let at = 0; at < 100; at++) main.tool('Read', { file_path: `${at}.csv` }, { result: 'cup,mug '.repeat(200) })
  await viewer.open(main.say('Done.'))
  await viewer.tab('Profile')
  await page.getByRole('group', { name: 'Icicle' }).locator('[tabindex="0"]').last().focus()
  await viewer.title.scrollIntoViewIfNeeded()
  await page.keyboard.press('Tab')
  await expect(viewer.table('Sources')).toBeFocused()
  await expect(viewer.table('Sources').locator('.cursor')).toBeInViewport()
})

test('a cell of a wide Skills table is not left under the names', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const main = start('Wide')
  for (let at = 0; at < 20; at++) main.dispatch(`worker-${at}`, { preloads: ['style', 'tax'] }).finish()
  await viewer.open(main, start('Other'))
  await viewer.tab('Skills')
  const isOnTop = (link) => {
    const { x, y, height } = link.getBoundingClientRect()
    return link.contains(document.elementFromPoint(x + 4, y + height / 2))
  }
  await page.locator('.matrix td a').last().focus()
  for (let stop = 0; stop < 19; stop++) {
    await page.keyboard.press('Shift+Tab')
    expect(await page.locator(':focus').evaluate(isOnTop), `stop ${stop}`).toBe(true)
  }
})

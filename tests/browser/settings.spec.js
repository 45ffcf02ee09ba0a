import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

/** One request of 100,000 tokens, and 1,000,000 tokens of output. */
const oneRequest = (model) => session({ model }).prompt('Go').say('Done.', { grow: 100_000, output: 1_000_000 })

test('an unknown model is unpriced until it is given a price', async ({ viewer }) => {
  await viewer.open(oneRequest('local-llama'))
  await expect(viewer.stat('Cost')).toHaveText('unpriced')
  await expect(viewer.agent('main').locator('.fill')).toHaveText('100k')
  await viewer.button('Set a price').click()
  await viewer.dialog.getByLabel('Output').fill('7')
  await viewer.button('Save').click()
  await expect(viewer.dialog.getByRole('alert')).toContainText('local-llama needs both an input and an output price')
  await viewer.dialog.getByLabel('Input').fill('0')
  await viewer.button('Save').click()
  await expect(viewer.stat('Cost')).toHaveText('$7.00')
})

test('a cost with an unpriced part is "at least"', async ({ viewer }) => {
  const main = oneRequest('claude-haiku-4-5')
  main.dispatch('local', { model: 'local-llama' }).finish()
  await viewer.open(main)
  await expect(viewer.stat('Cost')).toHaveText(/^at least \$5\./)
})

test('the window and the tiers can be set, are checked, and outlast a reload', async ({ page, viewer }) => {
  const main = oneRequest('claude-haiku-4-5')
  const fill = viewer.agent('main').locator('.fill')
  await viewer.open(main)
  await expect(fill).toHaveText('~50%')
  await viewer.button('Settings').click()
  await page.getByLabel('Window, tokens').fill('125000')
  await page.getByLabel('Emergency').fill('10')
  await viewer.button('Save').click()
  await expect(viewer.dialog.getByRole('alert')).toContainText('rising percentages')
  await page.getByLabel('Emergency').fill('80')
  await viewer.button('Save').click()
  await expect(fill).toHaveText('80%')

  await page.reload()
  await viewer.open(main)
  await expect(fill).toHaveClass(/tier-emergency/)
  await viewer.button('Settings').click()
  await viewer.button('Reset').click()
  await expect(fill).toHaveText('~50%')
})

test('settings are checked even before any logs are open', async ({ page, viewer }) => {
  await viewer.button('Settings').click()
  await page.getByLabel('Low').fill('99')
  await viewer.button('Save').click()
  await expect(viewer.dialog.getByRole('alert')).toContainText('rising percentages')
  await page.getByLabel('Low').fill('40')
  await viewer.button('Save').click()
  await expect(viewer.dialog).toBeHidden()
})

test('preferences of version 1 are applied, and broken ones do no harm', async ({ page, viewer }) => {
  const startWith = async (stored) => {
    await page.evaluate((text) => localStorage.setItem('sidetrace.preferences', text), stored)
    await page.reload()
    await viewer.open(oneRequest('claude-haiku-4-5'))
  }
  const fill = viewer.agent('main').locator('.fill')
  await startWith('{"version":1,"theme":"dark","settings":{"windowTokens":400000}}')
  await expect(fill).toHaveText('25%')
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  await startWith('{"version":1,"settings":{"windowTokens":0}}')
  await expect(page.getByRole('alert')).toContainText('Your saved settings were not applied')
  await startWith('not JSON')
  await expect(fill).toHaveText('~50%')
})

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
  await expect(viewer.dialog.getByRole('alert')).toContainText('Delete every price')
  await expect(fill).toHaveText('80%')
  await viewer.button('Delete them').click()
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

test('numbers are read as people type them, or refused with the reason', async ({ page, viewer }) => {
  await viewer.button('Settings').click()
  const saved = async (label, typed) => {
    await viewer.dialog.getByLabel(label).fill(typed)
    await viewer.button('Save').click()
    await expect(viewer.dialog).toBeHidden()
    await viewer.button('Settings').click()
    return page.evaluate(() => JSON.parse(localStorage.getItem('sidetrace.preferences')).settings)
  }
  const windows = {
    '1M': 1e6,
    '200k': 2e5,
    '1,5 m': 15e5,
    '250,000': 25e4,
    '250.000': 25e4,
    '300 000 ': 3e5,
    '４００Ｋ': 4e5,
  }
  for (const [typed, tokens] of Object.entries(windows)) {
    expect((await saved('Window, tokens', typed)).windowTokens, typed).toBe(tokens)
  }
  expect((await saved('Critical', '83,5 %')).tiers).toEqual([55, 70, 83.5, 88])

  await viewer.button('Close').click()
  await viewer.open(oneRequest('local-llama'))
  await viewer.button('Settings').click()
  await viewer.dialog.getByLabel('Input').fill('0')
  for (const [typed, usd] of Object.entries({ '2,5': 2.5, '$3.75': 3.75, '0,125': 0.125, '.5': 0.5 })) {
    expect((await saved('Output', typed)).prices['local-llama'].output, typed).toBe(usd)
  }
  const refusals = [
    ['Output', '1,250', 'Output of local-llama: “1,250” could be 1.250 or 1250'],
    ['Output', '2x', 'is not a number'],
    ['Window, tokens', '200', 'too small for a window'],
  ]
  for (const [label, typed, reason] of refusals) {
    await viewer.dialog.getByLabel('Output').fill('1')
    await viewer.dialog.getByLabel(label).fill(typed)
    await viewer.button('Save').click()
    await expect(viewer.dialog.getByRole('alert')).toContainText(reason)
  }
  await expect(viewer.stat('Cost')).toHaveText('$0.50')
})

test("two tabs keep each other's changes, and follow them", async ({ page, context, site, viewer }) => {
  const other = await context.newPage()
  await other.goto(site)
  await other.getByRole('button', { name: 'Settings' }).click()
  await other.getByLabel('Window, tokens').fill('400k')

  await viewer.open(oneRequest('local-llama'))
  await viewer.button('Set a price').click()
  await viewer.dialog.getByLabel('Input').fill('0')
  await viewer.dialog.getByLabel('Output').fill('7')
  await viewer.button('Save').click()
  await expect(viewer.stat('Cost')).toHaveText('$7.00')

  await other.getByRole('button', { name: 'dark' }).click()
  await other.getByRole('button', { name: 'Save', exact: true }).click()
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  await expect(viewer.agent('main').locator('.fill')).toHaveText('25%')
  await expect(viewer.stat('Cost')).toHaveText('$7.00')
})

test('the built-in prices are shown, and one of them can be changed alone', async ({ viewer }) => {
  await viewer.open(oneRequest('claude-haiku-4-5'))
  await viewer.button('Settings').click()
  const builtIn = { Input: '1', Output: '5', 'Cache read': '0.1', 'Write 5m': '1.25', 'Write 1h': '2' }
  for (const [label, usd] of Object.entries(builtIn)) {
    await expect(viewer.dialog.getByLabel(label)).toHaveAttribute('placeholder', usd)
  }
  await viewer.dialog.getByLabel('Output').fill('7')
  await viewer.button('Save').click()
  await expect(viewer.stat('Cost')).toHaveText('$7.12')
  await viewer.button('Settings').click()
  await viewer.dialog.getByLabel('Output').fill('')
  await viewer.button('Save').click()
  await expect(viewer.stat('Cost')).toHaveText('$5.12')
  await viewer.button('Settings').click()
  await expect(viewer.dialog.getByLabel('Input')).toHaveValue('')
})

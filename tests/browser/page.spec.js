import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import axe from 'axe-core'
import { session } from '../../www/demo/transcript.js'
import { expect, PAGE, test } from './viewer.js'

/** Goes through the demo, and calls `check` with the name of each screen. */
async function tour({ page, viewer }, check) {
  test.slow()
  await check('start')
  await viewer.demo()
  await check('agents')
  for (const tab of ['Profile', 'Skills', 'Tools', 'Tasks']) {
    await viewer.tab(tab)
    await check(tab)
  }
  await page.getByRole('searchbox').fill('refund')
  await page.keyboard.press('Enter')
  await expect(viewer.found).toHaveText(/found$/)
  await check('search')
  await viewer.section('Findings').getByRole('link').first().click()
  await viewer.switch('Open calls').click()
  await expect(viewer.transcript.locator('.result').first()).toBeVisible()
  await check('transcript')
  await viewer.tab('Overview')
  await check('overview')
  for (const button of [viewer.button('Share'), viewer.button('Settings'), page.getByTitle('What was read')]) {
    await button.click()
    await check(await viewer.dialog.getAttribute('aria-label'))
    await viewer.button('Close').click()
  }
  await viewer.library()
  for (const tab of ['Sessions', 'Profile', 'Spend', 'Limits', 'Skills', 'Agent types', 'Compare']) {
    await viewer.tab(tab)
    await check(`library: ${tab}`)
  }
  await viewer.button('two selections').click()
  await check('library: two selections')
  await viewer.searchAll('refund')
  await expect(viewer.found).toHaveText(/found$/)
  await check('library: Found')
  await viewer.drop(viewer.write(session({ title: 'Mine' }).prompt('Go').say('Done.')))
  await viewer.button('Keep').click()
  await viewer.button('Keep 1 session').click()
  await viewer.button('Forget').click()
  await check('keep')
}

for (const colorScheme of ['light', 'dark']) {
  test(`no screen has a serious accessibility fault in the ${colorScheme} theme`, async ({ page, viewer }) => {
    await page.emulateMedia({ colorScheme })
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await page.evaluate(axe.source)
    // Only the colours differ between the themes.
    const options = { resultTypes: ['violations'], ...(colorScheme === 'dark' && { runOnly: ['color-contrast'] }) }
    await tour({ page, viewer }, async (screen) => {
      const { violations } = await page.evaluate((options) => window.axe.run(options), options)
      const faults = violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)
      expect.soft(faults, screen).toEqual([])
    })
  })
}

test('every screen fits 390 px, and none makes a request', async ({ page, viewer }) => {
  const requests = []
  page.context().on('request', (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()))
  await page.setViewportSize({ width: 390, height: 800 })
  await tour({ page, viewer }, async (screen) => {
    const overflowing = () =>
      page.$$eval('html, .scroller, .top-bar, dialog', (all) =>
        all.filter((area) => area.scrollWidth > area.clientWidth).map((area) => area.className || area.localName),
      )
    await expect.poll(overflowing, screen).toEqual([])
  })
  expect(requests).toEqual([])
})

test("the page's policy refuses a request", async ({ page, site }) => {
  await page.goto(site)
  const outcome = page.evaluate(() =>
    fetch(location.href).then(
      () => 'fetched',
      () => 'refused',
    ),
  )
  expect(await outcome).toBe('refused')
})

test('the whole page is at most 1.5 MB gzipped', () => {
  expect(gzipSync(readFileSync(PAGE)).length).toBeLessThanOrEqual(1_500_000)
})

/** At 390 px, each row keeps what tells it from the next. */

import { session } from '../../www/demo/transcript.js'
import { cutAmong, expect, test } from './viewer.js'

test.use({ viewport: { width: 390, height: 800 } })

test('a call shows what it worked on, and a source its whole name', async ({ viewer }) => {
  const main = session({ billing: { startTokens: 9000 } }).prompt('Go')
  main.tool('Read', { file_path: '/home/dev/shop/TEAM_RULES.md' }, { result: 'Be kind. '.repeat(2000) })
  main.dispatch('builder').finish()
  await viewer.open(main.say('Done.'))
  await viewer.tab('Tools')
  await expect(viewer.rows('Tool calls').first()).toContainText('TEAM_RULES.md')
  await viewer.tab('Profile')
  await viewer.table('Sources').scrollIntoViewIfNeeded()
  const file = viewer
    .rows('Sources')
    .filter({ hasText: /^ReadTEAM_RULES/ })
    .locator('.clip')
  await expect(file).toBeVisible()
  expect(await cutAmong(file)).toEqual([])
})

test('without text, a call shows its agent in place of its target', async ({ viewer }) => {
  const main = session().prompt('Go')
  main.dispatch('builder').tool('Read', { file_path: 'cart.ts' }).finish()
  await viewer.open(main)
  await viewer.switch('Hide text').click()
  await viewer.tab('Tools')
  await expect(viewer.table('Tool calls').getByRole('columnheader')).toHaveText(['Agent', 'Tool', 'Result'])
})

test('the agents of one plugin show the ends of their names', async ({ viewer }) => {
  const main = session().prompt('Go')
  for (const name of ['reviewer', 'tester']) main.dispatch(`pr-review-toolkit:${name}`).finish()
  await viewer.open(main)
  await expect(viewer.names('Agents')).toHaveText(['main', '…reviewer', '…tester'])
})

test('a week of Spend shows its date', async ({ page, viewer }) => {
  const on = (day) =>
    session({ startedAt: `2026-11-${day}T09:00:00Z` })
      .prompt('Go')
      .say('Done.')
  await viewer.open(on(16), on(23))
  await viewer.tab('Spend')
  await page.getByRole('combobox', { name: /^By/ }).selectOption('Week')
  await expect(viewer.names('Spend')).toHaveText([/Nov 23, 2026/, /Nov 16, 2026/])
  expect(await cutAmong(viewer.names('Spend'))).toEqual([])
})

test('the cause of a rebuild and a failure’s error are whole', async ({ viewer }) => {
  const main = session().prompt('Go').say('Half.', { grow: 100_000 }).wait(5700)
  main.prompt('Go on').say('On.', { isCacheLost: true })
  const error = "error: unrecognized subcommand 'lint'"
  for (let time = 0; time < 3; time++) main.tool('Bash', { command: 'pnpm lint' }, { error })
  await viewer.open(main.say('Done.'))
  const expectWhole = async (section, text) => {
    await expect(section.getByRole('link')).toContainText(text)
    expect(await cutAmong(section.locator('td, .clip'))).toEqual([])
  }
  await viewer.tab('Profile')
  await expectWhole(viewer.section('Failures that repeat'), error)
  await viewer.tab('Agents')
  await viewer.select('main')
  await expectWhole(viewer.section('Cache rebuilds'), 'a pause of 1h 35m')
})

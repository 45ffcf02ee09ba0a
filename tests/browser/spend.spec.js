/** Spend, limits, two selections and a team's reports, in the page. */

import { readFileSync } from 'node:fs'
import { BlobReader, TextWriter, ZipReader } from '@zip.js/zip.js'
import { open } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

test.use({ timezoneId: 'UTC' })

const HOUR = 3600
/** Each such response costs $1.00 of Haiku's output, and next to nothing else. */
const DOLLAR = { output: 200_000, grow: 1 }
const begin = (title, startedAt, options) =>
  session({ title, startedAt, model: 'claude-haiku-4-5', ...options }).prompt('Go')

/** $1 on main on the first of March, and $2 on a branch on the second. */
function overnight() {
  const main = begin('Overnight', '2026-03-01T20:00:00Z').say('Done.', DOLLAR)
  main
    .wait(6 * HOUR)
    .checkout('gift-wrap')
    .prompt('More')
  return main.think('First.', DOLLAR).say('Done.', DOLLAR)
}

const later = () => begin('Later', '2026-03-02T12:00:00Z').say('Done.', DOLLAR)
const cells = (rows) => rows.locator('.name, .cell:nth-last-child(2)')

test('Spend groups by request, and a row leads to its sessions and its profile', async ({ viewer, page }) => {
  await viewer.open(overnight(), later())
  await expect(page.getByRole('tab', { name: 'Limits' })).toHaveCount(0)
  await viewer.tab('Spend')
  const rows = viewer.rows('Spend')
  await expect(cells(rows)).toHaveText(['Mar 2, 2026', 'haiku-4-5', '$3.00', 'Mar 1, 2026', 'haiku-4-5', '$1.00'])

  await page.getByRole('button', { name: 'Mar 1, 2026: $1.00' }).last().click()
  await expect(viewer.stat('Cost')).toHaveText('$1.00')
  await expect(viewer.rows('Sessions').last()).toContainText('$1.00 of $3.00')
  await page.goBack()

  await page.getByRole('combobox', { name: 'By', exact: true }).selectOption('branch')
  await page.getByRole('combobox', { name: 'and', exact: true }).selectOption('')
  await expect(cells(rows)).toHaveText(['gift-wrap', '$2.00', 'main', '$2.00'])
  await rows.filter({ hasText: 'gift-wrap' }).getByRole('link', { name: 'Profile' }).click()
  await expect(page.getByRole('navigation', { name: 'Zoom' })).toContainText('$2.00')
  await expect(viewer.title).toHaveText('1 of 2 sessions')

  await viewer.switch('Hide text').click()
  await expect(viewer.stat('Cost')).toHaveText('$2.00')
  await viewer.tab('Spend')
  await expect(rows).toHaveCount(1)
  expect(`${page.url()} ${await page.getByRole('main').innerHTML()}`).not.toContain('gift-wrap')
  await page.getByTitle('Drop this filter').click()
  await expect(viewer.stat('Cost')).toHaveText('$4.00')
})

test('only a bar that misses some spend is called a lower bound', async ({ viewer }) => {
  await viewer.open(later(), begin('Compacted', '2026-03-01T12:00:00Z').say('Full.', DOLLAR).compact())
  await viewer.tab('Spend')
  const bars = viewer.section('Spend, chart').getByRole('button')
  await expect(bars.first()).toHaveAccessibleName('Mar 1, 2026: ≥$1.00')
  await expect(bars.last()).toHaveAccessibleName('Mar 2, 2026: $1.00')
})

test('Compare shows a session before and after a date, or on two branches', async ({ viewer, page }) => {
  await viewer.open(overnight(), later())
  await viewer.tab('Compare')
  await viewer.button('two selections').click()
  const figures = (name) => page.getByRole('row', { name: new RegExp(`^${name}`) }).getByRole('cell')
  await expect(page.getByText('Before Mar 2, 2026').first()).toBeVisible()
  await expect(figures('Sessions')).toHaveText(['1', '2'])
  await expect(figures('Mean')).toHaveText(['$1.00', '$1.50'])
  await expect(figures('Least and most')).toHaveText(['$1.00 – $1.00', '$1.00 – $2.00'])
  await expect(figures('Own output')).toHaveText(['$1.00', '$1.50'])
  await expect(page.getByText('1 session made requests on both sides')).toBeVisible()

  await page.getByRole('combobox', { name: 'Split by' }).selectOption('branch')
  await page.getByRole('combobox', { name: 'A', exact: true }).selectOption({ label: 'main' })
  await page.getByRole('combobox', { name: 'B', exact: true }).selectOption({ label: 'gift-wrap' })
  await expect(figures('Median')).toHaveText(['$1.00', '$2.00'])
})

test('a refusal leads to its window, and the window to its profile', async ({ viewer, page }) => {
  const refused = begin('Refused', '2026-03-02T12:59:58Z').refused('2026-03-02T14:00:00Z')
  await viewer.open(overnight(), later(), refused)
  await viewer.names('Sessions').getByText('Refused').click()
  await page
    .getByRole('link', { name: /was refused by the five-hour usage limit/ })
    .first()
    .click()

  const window = page.getByRole('list', { name: 'Windows' })
  await expect(window.getByRole('button', { expanded: true })).toContainText(
    /Mar 2(, 2026)? 09:00 – 14:00.*no reading logged.*reached 13:00, locked out for 1h 00m.*1 session, 1 request.*\$1\.00/,
  )
  await expect(window.getByRole('link', { name: /Later/ })).toContainText('100%')
  await expect(page.getByText('Providers do not publish how they weigh tokens')).toBeVisible()
  await window.getByRole('link', { name: 'Profile of this window' }).click()
  await expect(page.getByRole('navigation', { name: 'Zoom' })).toContainText('$1.00')
  await expect(viewer.title).toHaveText('1 of 3 sessions')
})

test('Share saves a report and tables under a label', async ({ viewer, page }) => {
  await viewer.open(overnight(), later())
  await viewer.button('Share').click()
  await page.getByLabel('Owner').fill('  Web team ')
  const report = await open(await viewer.save('Report JSON'))
  await report.ready
  expect(report.summaries.map(({ owner }) => owner)).toEqual(['Web team', 'Web team'])
  report.close()

  const zip = new ZipReader(new BlobReader(new Blob([readFileSync(await viewer.save('Tables'))])))
  const entries = await zip.getEntries()
  expect(entries.map(({ filename }) => filename)).toEqual(
    ['sessions', 'agents', 'requests', 'calls', 'skills'].map((name) => `${name}.csv`),
  )
  const requests = await entries[2].getData(new TextWriter())
  expect(requests.match(/Web team/g)).toHaveLength(4)
  expect(requests).not.toContain('gift-wrap')
})

test('fifty reports of 200 sessions each open together, grouped by owner', async ({ viewer }) => {
  test.slow()
  const sessions = Array.from({ length: 50 * 200 }, (_, at) => {
    const startedAt = new Date(Date.UTC(2026, 2, 1) + at * 240_000).toISOString()
    return begin(undefined, startedAt, { cwd: `/work/project-${at % 7}` }).say('Done.')
  })
  const library = await open(viewer.writeFiles(filesOf(...sessions)))
  await library.ready
  const reports = Array.from({ length: 50 }, (_, number) => {
    const sessionIds = sessions.slice(200 * number, 200 * (number + 1)).map(({ sessionId }) => sessionId)
    return [`${number}.json`, library.export('json', { sessionIds, includeText: false, owner: `Team ${number}` })]
  })
  const { usd } = library.totals().cost
  library.close()

  await viewer.drop(viewer.writeFiles({ ...Object.fromEntries(reports), 'again.json': reports[0][1] }, 'reports'))
  await expect(viewer.title).toHaveText('10,000 sessions', { timeout: 120_000 })
  await viewer.ready()
  await expect(viewer.stat('Cost')).toHaveText(`$${usd.toFixed(2)}`)
  await expect(viewer.rows('Sessions').first()).toContainText(/Team 49\s*200 sessions/)
  await viewer.tab('Spend')
  await expect(viewer.table('Spend')).toHaveAttribute('aria-rowcount', '51', { timeout: 60_000 })
})

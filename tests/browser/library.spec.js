import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

function sessions() {
  const start = (title, project, startedAt, options) =>
    session({ title, cwd: `/home/dev/${project}`, startedAt, ...options }).prompt('Go')
  const before = start('Before', 'shop', '2026-12-01T23:30:00Z', { skillsOffered: ['style', 'spare'] })
  before
    .dispatch('reviewer', { preloads: ['style'] })
    .tool('Read', {}, { grow: 90_000 })
    .fail()
  const after = start('After', 'shop', '2026-12-03T09:00:00Z')
  after.dispatch('reviewer').skill('style').finish()
  const other = start('Count stock', 'depot', '2026-12-05T09:00:00Z', { model: 'claude-haiku-4-5' })
  return [before.say('Done.'), after.say('Done.'), other.skill('tally').say('Done.')]
}

test('sessions are grouped by project, marked for findings, and sort', async ({ page, viewer }) => {
  await viewer.open(...sessions())
  const names = viewer.names('Sessions')
  await expect(names).toHaveText(['depot', 'Count stock', 'shop', 'After', 'Before'])
  await expect(viewer.rows('Sessions').filter({ has: page.getByRole('img', { name: 'error' }) })).toHaveText(/Before/)
  await viewer.button('Cost').click()
  await expect(names).toHaveText(['shop', 'Before', 'After', 'depot', 'Count stock'])
  await names.getByText('After').click()
  await expect(viewer.title).toHaveText('After')
  await page.goBack()
  await viewer.switch('Group by project').click()
  await expect(names).toHaveText(['Before', 'After', 'Count stock'])
})

test('the way back from a session keeps the scroll position', async ({ page, viewer }) => {
  await viewer.open(...Array.from({ length: 60 }, (_, index) => session({ title: `Run ${index}` }).prompt('Go')))
  await viewer.table('Sessions').press('End')
  const last = viewer.table('Sessions').locator('[aria-rowindex="62"]')
  await last.click()
  await expect(viewer.title).toHaveText(/^Run/)
  await page.goBack()
  await expect(last).toBeInViewport()
})

test('each filter narrows the list', async ({ page, viewer }) => {
  await viewer.open(...sessions())
  await viewer.switch('Group by project').click()
  const gives = async (...titles) => {
    await expect(viewer.names('Sessions')).toHaveText(titles)
    await viewer.button('Clear filters').click()
  }
  const choose = (name, value) => page.getByRole('combobox', { name }).selectOption(value)
  await page.getByRole('searchbox').fill('STOCK count')
  await gives('Count stock')
  await choose('Project', '/home/dev/shop')
  await gives('After', 'Before')
  await choose('Model', 'claude-haiku-4-5')
  await gives('Count stock')
  await choose('Agent type', 'reviewer')
  await gives('After', 'Before')
  await choose('Skill', 'tally')
  await gives('Count stock')
  await page.getByLabel('from', { exact: true }).fill('2026-12-02')
  await page.getByLabel('to', { exact: true }).fill('2026-12-04')
  await gives('After')
  await page.getByRole('searchbox').fill('samovar')
  await expect(page.getByText('No session matches')).toBeVisible()
})

test.describe('in Tokyo', () => {
  test.use({ timezoneId: 'Asia/Tokyo' })

  test("cost by day follows the viewer's time zone, and a bar filters to its day", async ({ viewer }) => {
    await viewer.open(...sessions())
    const bars = viewer.section('Cost by day').getByRole('button')
    await expect(bars.first()).toHaveAccessibleName(/^\$[\d.]+ Dec 2$/)
    await bars.first().click()
    await expect(viewer.names('Sessions')).toHaveText(['shop', 'Before'])
  })
})

test('a cell of the skills table leads to its sessions', async ({ page, viewer }) => {
  await viewer.open(...sessions())
  await viewer.tab('Skills')
  await expect(viewer.section('On offer, never used').getByRole('listitem')).toHaveText(['spare'])
  await expect(page.getByRole('columnheader', { name: 'Est. cost to carry' })).toBeVisible()
  await page.getByTitle('style in reviewer, preloaded: 1 session').click()
  await expect(viewer.names('Sessions')).toHaveText(['shop', 'Before'])
})

test('agent types show runs, failure rate and peak context', async ({ viewer }) => {
  await viewer.open(...sessions())
  await viewer.tab('Agent types')
  const reviewer = viewer.rows('Agent types').filter({ hasText: 'reviewer' })
  await expect(reviewer.getByRole('gridcell')).toContainText(['reviewer', '2', '50%', '90k', '$'])
  await reviewer.click()
  await expect(viewer.title).toHaveText('2 of 3 sessions')
})

test('two ticked sessions are compared by agent type and skill', async ({ page, viewer }) => {
  await viewer.open(...sessions())
  for (const title of ['Before', 'After'])
    await viewer.rows('Sessions').filter({ hasText: title }).getByRole('checkbox').check()
  await page.getByRole('link', { name: 'Compare the two' }).click()
  const cells = (section, name) => viewer.section(section).getByRole('row', { name }).getByRole('cell')
  await expect(cells('By agent type', 'reviewer')).toContainText(['−$', '−1', '90k', '11k', '−79k'])
  await page.getByLabel('Session B').selectOption({ index: 0 })
  await expect(cells('By skill', 'tally')).toContainText(['–', '1', '+1'])
})

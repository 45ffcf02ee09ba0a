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
  await expect(viewer.rows('Sessions').getByTitle('/home/dev/')).toHaveText(['shop', 'shop', 'depot'])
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
  await page.getByLabel('Filter sessions').fill('STOCK count')
  await gives('Count stock')
  await choose('Project', 'shop')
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
  await page.getByLabel('Filter sessions').fill('samovar')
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

test('the costliest session comes first, also when its project is not the costliest', async ({ viewer }) => {
  const costing = (title, project, output) => session({ title, cwd: project }).prompt('Go').say('Done.', { output })
  await viewer.open(
    costing('Big', '/a/app', 30_000),
    costing('Half', '/b/app', 20_000),
    costing('Rest', '/b/app', 19_000),
  )
  await viewer.button('Cost').click()
  await expect(viewer.names('Sessions')).toHaveText(['a/app', 'Big', 'b/app', 'Half', 'Rest'])
})

test('titles lose their Markdown and their common opening, and equal ones show their result', async ({ viewer }) => {
  const asked = (prompt, result, day) =>
    session({ startedAt: `2026-12-0${day}T09:00:00Z` })
      .prompt(prompt)
      .say(result)
  const plan = (name, day) => asked(`Implement the following plan:\n\n# ${name}`, 'Done.', day)
  await viewer.open(
    plan('Add `gift_wrap` to **checkout**', 5),
    plan('Ignore **/*.tmp and fix #12', 4),
    plan('Drop coupons', 3),
    asked('Review', '## Two faults', 2),
    asked('Review', 'All **clear**', 1),
  )
  await viewer.switch('Group by project').click()
  const titles = ['Add gift_wrap to checkout', 'Ignore **/*.tmp and fix #12', 'Drop coupons', 'Review', 'Review']
  await expect(viewer.names('Sessions')).toHaveText(titles)
  await expect(viewer.rows('Sessions').locator('.title-detail')).toHaveText(['Two faults', 'All clear'])
  await viewer.tab('Compare')
  const choices = await viewer.page.getByLabel('Session A').locator('option').allTextContents()
  expect(choices.slice(2)).toEqual([/Drop coupons$/, /Two faults$/, /All clear$/].map(expect.stringMatching))
})

test('a note alone does not mark a session', async ({ page, viewer }) => {
  const compacted = session({ title: 'Long' }).prompt('Go').say('Half.', { grow: 150_000 }).compact().say('Done.')
  await viewer.open(compacted, ...sessions())
  await expect(viewer.stat('Need a look')).toHaveText('1')
  await expect(viewer.rows('Sessions').filter({ has: page.getByRole('img') })).not.toContainText(['Long'])
  await viewer.names('Sessions').getByText('Long').click()
  await expect(viewer.section('Findings')).toContainText('compact')
})

test('a long range is shown by week or by month, and a bar filters to its days', async ({ page, viewer }) => {
  const on = (day) =>
    session({ title: day, startedAt: `${day}T09:00:00Z` })
      .prompt('Go')
      .say('Done.')
  await viewer.open(...['2025-02-11', '2026-08-03', '2026-08-09', '2026-08-10', '2026-12-01'].map(on))
  await expect(viewer.section('Cost by month').getByRole('button')).toHaveCount(3)
  await page.getByLabel('from', { exact: true }).fill('2026-01-01')
  await viewer.section('Cost by week').getByRole('button', { name: 'Week of Aug 3, 2026' }).click()
  await expect(viewer.names('Sessions')).toHaveText(['shop', '2026-08-09', '2026-08-03'])
  await expect(viewer.section('Cost by day').getByRole('button')).toHaveCount(2)
})

test('the lists of skills say what they cover, and no link in them leads nowhere', async ({ page, viewer }) => {
  const offering = (title) => session({ title, skillsOffered: ['style', 'tax', 'spare'] }).prompt('Go')
  const both = offering('Both').skill('tax')
  both.dispatch('reviewer', { preloads: ['css'] }).finish()
  await viewer.open(both, offering('Styled').skill('style'), session({ title: 'Silent' }).prompt('Go').say('Hi'))
  await viewer.tab('Skills')
  await page.getByTitle('css in reviewer, preloaded: 1 session').click()
  await viewer.tab('Skills')
  await expect(viewer.section('Skills by agent type')).toContainText('in 1 of 3 sessions')
  await expect(viewer.section('On offer, never used').getByRole('listitem')).toHaveText(['spare'])
  await expect(viewer.section('On offer, used only in other sessions').getByRole('listitem')).toHaveText(['style'])
  await page.getByRole('link', { name: 'css', exact: true }).click()
  await expect(viewer.names('Sessions')).toHaveText(['shop', 'Both'])

  await viewer.button('Clear filters').click()
  await page.getByLabel('Filter sessions').fill('Silent')
  await viewer.tab('Skills')
  await expect(viewer.section('On offer, never used')).toContainText('do not record which skills were on offer')
})

test('Compare gives a change only as surely as the costs are known', async ({ page, viewer }) => {
  const spending = (title, day, output, model) =>
    session({ title, model, startedAt: `2026-12-0${day}T09:00:00Z` })
      .prompt('Go')
      .say('Done.', { output })
  const partly = (title, day, output) => {
    const main = spending(title, day, output)
    main.dispatch('local', { model: 'local-llama' }).finish()
    return main
  }
  await viewer.open(
    spending('Exact', 5, 100_000),
    spending('Cheap', 4, 10_000),
    spending('Unpriced', 3, 100, 'local-llama'),
    partly('Large bound', 2, 900_000),
    partly('Small bound', 1, 100),
  )
  await viewer.tab('Compare')
  const change = viewer.section('In all').getByRole('row', { name: 'Cost' }).getByRole('cell').last()
  const compare = async (a, b) => {
    await page.getByLabel('Session A').selectOption({ index: a })
    await page.getByLabel('Session B').selectOption({ index: b })
  }
  await compare(0, 1)
  await expect(change).toHaveText(/^−\$[\d.]+$/)
  await expect(viewer.section('By category').getByRole('row', { name: /output/i })).toContainText('−$')
  await compare(0, 3)
  await expect(change).toHaveText(/^\+\$[\d.]+ or more$/)
  for (const [a, b] of [
    [0, 2],
    [0, 4],
    [3, 4],
  ]) {
    await compare(a, b)
    await expect(change).toHaveText('–')
    await expect(change).not.toHaveClass(/completed/)
  }
})

test('the library opens on what to change, and its profile follows the filters', async ({ page, viewer }) => {
  await viewer.demo()
  await viewer.library()
  await expect(viewer.section('What to change')).toContainText('$')
  await viewer.tab('Profile')
  const whole = await page.getByRole('tabpanel').textContent()
  expect(whole).toContain('$')
  await page.getByRole('combobox', { name: 'Program' }).selectOption('MassGen')
  await expect(viewer.title).toHaveText(/^1 of /)
  await expect(page.getByRole('tabpanel')).not.toHaveText(whole)
})

test('search of everything groups hits by session, keeps to the filters, and opens on the row', async ({
  page,
  viewer,
}) => {
  const first = session({ title: 'Fix limits', cwd: '/dev/api', startedAt: '2026-12-02T09:00:00Z' }).prompt('Go')
  first.dispatch('builder').tool('Bash', { command: 'make' }, { result: 'the THROTTLE is off' }).finish()
  first.say('The throttle is mended.')
  const second = session({ title: 'Older', cwd: '/dev/web', startedAt: '2026-12-01T09:00:00Z' }).prompt(
    'Why a throttle?',
  )
  await viewer.open(first, second.say('Load.'), session({ title: 'Unrelated' }).prompt('Go').say('Hi'))
  await viewer.searchAll('throttle')
  await expect(viewer.found).toHaveText('3 rows in 2 sessions found')
  const rows = viewer.rows('Found')
  await expect(rows).toHaveText([/^Fix limits/, /mended.*main/, /THROTTLE.*builder.*Bash.*Dec 2/, /^Older/, /Why a/])
  await rows.nth(2).click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('the THROTTLE is off')
  await page.goBack()
  await page.getByRole('combobox', { name: 'Project' }).selectOption('web')
  await expect(viewer.found).toHaveText('1 row in 1 session found')

  await viewer.switch('Follow').click()
  viewer.write(second.say('No throttle then.'))
  await expect(viewer.found).toHaveText('2 rows in 1 session found')
  await viewer.searchAll('samovar')
  await expect(page.getByText('No transcript of 1 session holds “samovar”')).toBeVisible()
})

import { fileURLToPath } from 'node:url'
import { readOrders, work } from '../../www/demo/routine.js'
import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const MODEL = 'claude-opus-4-5'

/** Main reads a large fixture three times, asks an agent, and comes back after an hour. */
function costly(title = 'Costly') {
  const main = session({ title, model: MODEL, billing: { startTokens: 8000 } }).prompt('Go')
  for (let time = 0; time < 3; time++) work(readOrders(main), 3)
  main.tool('Bash', { command: 'git log' }, { result: 'x'.repeat(32_000), seconds: 30 })
  main
    .dispatch('reviewer', { model: MODEL })
    .skill('tax', { body: 'Rule. '.repeat(2000) })
    .finish()
  return main.say('Shall I go on?').wait(3600).prompt('Yes').say('Done.')
}

const bar = (viewer, name) => viewer.page.getByRole('group', { name: 'Icicle' }).getByRole('button', { name })
const dollarsIn = (text) => Number(/\$([\d.]+)/.exec(text)[1])

test('the library opens on advice, which gives a fix and leads to its evidence', async ({ viewer }) => {
  await viewer.open(costly('One'), costly('Two'), costly('Three'))
  const advice = viewer.section('What to change')
  await advice.getByRole('button', { name: /^how.*orders\.json/ }).click()
  await expect(advice).toContainText(/Replayed as file:\S*orders\.json=/)
  await advice.getByRole('button', { name: /^evidence.*orders\.json/ }).click()
  await expect(advice).toContainText('from 3 sessions')
  await advice.getByRole('link').first().click()
  await expect(viewer.transcript.locator('[aria-current] .row-head')).toContainText('fixtures/orders.json')
  await viewer.page.goBack()
  await expect(advice).toContainText('from 3 sessions')
})

test('the icicle adds up to the cost, zooms, and narrows the table, whose rows lead to calls', async ({ viewer }) => {
  await viewer.open(costly())
  await viewer.tab('Profile')
  await expect(bar(viewer, /^Tool results/)).toBeVisible()
  const labels = await viewer.page.locator('.icicle .level-1').evaluateAll((all) => all.map((one) => one.ariaLabel))
  const total = dollarsIn(await viewer.stat('Cost').textContent())
  expect(labels.reduce((sum, label) => sum + dollarsIn(label), 0)).toBeCloseTo(total, 1)

  const rows = viewer.rows('Sources')
  await expect(rows.first()).toContainText(/Readfixtures\/orders\.jsonTool results3/)
  await bar(viewer, /^Bash/).click()
  await expect(rows.filter({ hasText: 'orders.json' })).toHaveCount(0)
  await rows.filter({ hasText: 'git' }).click()
  await rows.filter({ hasText: 'git log' }).click()
  await expect(viewer.transcript.locator('[aria-current] .row-head')).toContainText(/git log.*10k tokens/)

  await viewer.button('Everything').click()
  await expect(bar(viewer, /^Cache rebuilds/)).toBeVisible()
  await viewer.button('tokens').click()
  await expect(bar(viewer, /^Cache rebuilds/)).toBeHidden()
  await viewer.table('Sources').getByRole('button', { name: 'Source' }).click()
  await expect(rows.first()).not.toContainText('orders.json')
})

test('the cost is split by token class and agent type, and can be narrowed to one agent', async ({ viewer }) => {
  await viewer.open(costly())
  await viewer.select('reviewer')
  await viewer.tab('Profile')
  await expect(viewer.section('By token class')).toContainText(/5-minute cache writes \$/)
  await expect(viewer.section('By agent type').getByRole('listitem')).toHaveText([/^main \$/, /^reviewer \$/])
  await viewer.switch('Only reviewer').click()
  await expect(viewer.section('By agent type').getByRole('listitem')).toHaveText([/^reviewer \$/])
  await expect(viewer.rows('Sources').filter({ hasText: 'tax' })).toBeVisible()
})

test("an agent's overview stacks its context, marks a rebuild, and splits its time", async ({ page, viewer }) => {
  await viewer.open(costly())
  await expect(viewer.agent('main')).not.toContainText('1h 0')
  await viewer.select('main')
  await expect(viewer.section('Time')).toContainText('waiting for you 1h 00m')
  const context = viewer.section('Context')
  await expect(context.locator('.key li').nth(1)).toContainText('Tool results')
  for (const category of ['start', 'tool', 'output'])
    await expect(context.locator(`.layer.tone-${category}`)).toBeVisible()
  await context.getByRole('img').locator('.mark-rebuild').hover()
  await expect(page.getByRole('tooltip')).toContainText('Cache rebuilt after the cache expired')
  await viewer.section('Largest sources').getByRole('link').first().click()
  await expect(viewer.transcript.locator('[aria-current] .row-head')).toContainText('fixtures/orders.json')
})

test('a result that shares its step is marked as an estimate, and one alone in it is not', async ({ viewer }) => {
  const main = session({ model: MODEL, billing: { startTokens: 8000 } }).prompt('Go')
  const result = 'x'.repeat(32_000)
  main.tool('Bash', { command: 'alone' }, { result })
  main.tool('Bash', { command: 'shared' }, { result }).hook('PostToolUse:Bash', result)
  await viewer.open(main.say('Done.'))
  await viewer.tab('Tools')
  await expect(viewer.rows('Tool calls')).toHaveText([/alone10k/, /shared~[\d.]+k/])
})

test('the point of compaction is shown as assumed, apart from the window', async ({ viewer }) => {
  await viewer.open(session({ model: MODEL }).prompt('Go').say('Full.', { grow: 167_000 }).compact().say('On.'))
  await viewer.select('main')
  await expect(viewer.section('Context')).toContainText('Assumed to compact at about 167k, as in this session.')
})

test('hidden text leaves the profile without its targets', async ({ page, viewer }) => {
  await viewer.open(costly())
  await viewer.tab('Profile')
  await bar(viewer, /orders\.json/).click()
  await viewer.switch('Hide text').click()
  await expect(bar(viewer, /^Read/)).toBeVisible()
  expect(await page.locator('#app').innerHTML()).not.toContain('orders')
})

test('a report from before profiles says that it has none', async ({ page, viewer }) => {
  await viewer.drop(fileURLToPath(new URL('../fixtures/saved/report-v1.json', import.meta.url)))
  await viewer.ready()
  await viewer.tab('Profile')
  await expect(page.getByText('This report has no profile')).toBeVisible()
  await expect(viewer.section('What to change')).toContainText('saved without a profile')
})

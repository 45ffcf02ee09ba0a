import { fileURLToPath } from 'node:url'
import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const MODEL = 'claude-sonnet-4-5'

/** main → planner → builder, which fails; then, after three idle hours, a reviewer that nearly fills its context. */
function troubled() {
  const main = session({ title: 'Troubled', model: MODEL }).prompt('Go').todos({ Plan: 'completed', Ship: 'pending' })
  main.helper().say('Ready.')
  const planner = main.dispatch('planner', { model: MODEL, prompt: 'Plan the **sale**.' }).skill('test-plan')
  const builder = planner.dispatch('builder', { model: MODEL })
  builder.tool('Bash', { command: 'make' }, { error: 'No rule', seconds: 30 }).fail('API Error: 529 Overloaded')
  planner.finish('The plan is ready.')
  main
    .say('Shall I review?')
    .wait(3 * 3600)
    .prompt('Yes')
  const reviewer = main.dispatch('reviewer', { model: MODEL })
  reviewer.tool('Read', { file_path: 'all.json' }, { grow: 181_000, seconds: 20 }).compact().finish()
  return main.say('Done.').costState(1.23)
}

test('findings are ranked, and lead to the row', async ({ viewer }) => {
  await viewer.open(troubled())
  const findings = viewer.section('Findings').getByRole('link')
  await expect(findings.nth(0)).toContainText('builder failed on an API error')
  await expect(findings.nth(1)).toContainText('reviewer ran out of context')
  await expect(viewer.agent('planner').getByRole('img', { name: '1 agent below failed' })).toBeVisible()
  await findings.first().click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('529 Overloaded')
  await expect(viewer.panel.getByRole('navigation').getByRole('link')).toHaveText(['main', 'planner'])
})

test('a finding says what it assumes', async ({ viewer }) => {
  const main = session().prompt('Go')
  main.dispatch('reviewer', { model: MODEL }).finish('Full.', { grow: 181_000 })
  await viewer.open(main)
  await expect(viewer.section('Findings')).toContainText(/reviewer reached 90% of its context.*assumed window/)
})

test('a healthy run has no findings', async ({ viewer }) => {
  const main = session().prompt('Go')
  main.dispatch('reviewer').tool('Read').finish()
  await viewer.open(main.say('Done.'))
  await expect(viewer.section('Findings')).toContainText('Nothing needs a look')
})

test('the tree sorts, collapses and keeps helpers out of the way', async ({ page, viewer }) => {
  await viewer.open(troubled())
  const names = viewer.names('Agents')
  await expect(names).toHaveText(['main', 'planner', 'builder', 'reviewer'])
  await viewer.button('Cost').click()
  await expect(names).toHaveText(['main', 'reviewer', 'planner', 'builder'])
  await viewer.agent('planner').locator('.twisty').click()
  await page.getByText('1 helper').click()
  await expect(names).toHaveText(['main', 'reviewer', 'planner', 'warm-up'])
  await viewer.section('Findings').getByRole('link').first().click()
  await expect(viewer.agent('builder')).toHaveAttribute('aria-selected', 'true')
})

test('the timeline folds idle time, zooms, pans and leads to rows', async ({ page, viewer }) => {
  await viewer.open(troubled())
  const run = viewer.agent('builder').locator('.run')
  const box = () => run.evaluate((path) => ({ x: path.getBBox().x, width: path.getBBox().width }))
  const whole = await box()
  await expect(page.locator('.axis .fold')).toHaveText('3h 00m idle')
  await expect(page.locator('.axis text').first()).toHaveText(/^09:00:\d\d$/)
  await viewer.switch('Fold idle').click()
  await expect.poll(async () => (await box()).width).toBeLessThan(whole.width / 10)
  await viewer.switch('Fold idle').click()

  await viewer
    .agent('builder')
    .locator('.lane')
    .hover({ position: { x: whole.x + whole.width / 2, y: 3 } })
  await page.keyboard.down('Control')
  await page.mouse.wheel(0, -100)
  await page.keyboard.up('Control')
  await expect.poll(async () => (await box()).width).toBeGreaterThan(whole.width * 1.2)
  const zoomed = await box()
  const lane = await viewer.agent('builder').locator('.lane').boundingBox()
  await page.mouse.move(lane.x + 200, lane.y + 3)
  await page.mouse.down()
  await page.mouse.move(lane.x + 190, lane.y + 3, { steps: 2 })
  await page.mouse.up()
  await expect.poll(async () => (await box()).x).toBeCloseTo(zoomed.x - 10, 0)
  await expect(viewer.panel).toBeHidden()
  await viewer.button('Fit').click()
  await expect.poll(box).toEqual(whole)

  await page.locator('.axis').dragTo(page.locator('.axis'), {
    sourcePosition: { x: whole.x, y: 10 },
    targetPosition: { x: whole.x + whole.width, y: 10 },
  })
  await expect.poll(async () => (await box()).width).toBeGreaterThan(lane.width * 0.9)
  await viewer.button('Fit').click()

  await expect(viewer.agent('reviewer').locator('.mark-compaction')).toBeVisible()
  await expect(viewer.agent('builder').locator('.mark-error')).toBeVisible()
  await viewer.agent('planner').locator('.mark-skill').hover()
  await expect(page.getByRole('tooltip')).toContainText('Skill test-plan')
  await viewer.agent('planner').locator('.mark-skill').click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('test-plan')
})

test("an agent's overview has its prompt, result, context, tokens, tools and skills", async ({ viewer }) => {
  await viewer.open(troubled())
  await viewer.select('planner')
  await expect(viewer.section('Prompt').locator('strong')).toHaveText('sale')
  await expect(viewer.section('Result')).toContainText('The plan is ready.')
  await expect(viewer.section('Context')).toContainText('peak 12k (6%)')
  await expect(viewer.section('Tokens').getByRole('cell')).toContainText(['sonnet-4-5', '3', '12', '600', '21k'])
  await expect(viewer.section('Tools')).toContainText('Agent')
  await expect(viewer.section('Skills')).toContainText('test-plan')
  await viewer.section('Agents it started').getByRole('link').click()
  await expect(viewer.panel.getByRole('alert')).toContainText('529 Overloaded')
})

test('the panel can be resized and maximised', async ({ page, viewer }) => {
  await viewer.open(troubled())
  await viewer.select('planner')
  const top = async () => (await viewer.panel.boundingBox()).y
  await page.getByRole('separator').hover()
  await page.mouse.down()
  await page.mouse.move(500, 600)
  await page.mouse.up()
  await expect.poll(top).toBeCloseTo(600, -1)
  await page.getByRole('separator').press('ArrowUp')
  await expect.poll(top).toBeLessThan(570)
  await viewer.button('Maximise').click()
  await expect(viewer.table('Agents')).toBeHidden()
})

test('back, forward and a reload follow the selection', async ({ page, viewer }) => {
  const main = troubled()
  await viewer.open(main)
  const selected = viewer.panel.getByRole('heading').first()
  await viewer.select('planner')
  await viewer.select('reviewer')
  await page.goBack()
  await expect(selected).toHaveText('planner')
  await page.goBack()
  await expect(viewer.panel).toBeHidden()
  await page.goForward()
  await page.reload()
  await viewer.open(main)
  await expect(selected).toHaveText('planner')
  await expect(viewer.title).toBeInViewport()
})

test('the keyboard alone walks the tree, opens an agent and zooms', async ({ page, viewer }) => {
  await viewer.open(troubled())
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  const selected = viewer.panel.getByRole('heading').first()
  await viewer.table('Agents').focus()
  await press('ArrowDown', 'ArrowLeft')
  await expect(viewer.agent('builder')).toBeHidden()
  await press('ArrowRight', 'ArrowDown', 'Enter')
  await expect(selected).toHaveText('builder')
  await press('ArrowLeft', 'z')
  await expect(selected).toHaveText('planner')
  await expect(viewer.button('Fit')).toBeEnabled()
  await press('0', 'Escape')
  await expect(viewer.button('Fit')).toBeDisabled()
  await expect(viewer.panel).toBeHidden()
  await expect(viewer.table('Agents')).toBeFocused()
  await page.getByRole('tab', { name: 'Agents' }).press('ArrowRight')
  await expect(viewer.table('Sources')).toBeVisible()
  await press('/')
  await expect(page.getByRole('searchbox')).toBeFocused()
})

test('the Tools and Tasks tabs list calls and tasks', async ({ viewer }) => {
  await viewer.open(troubled())
  await viewer.tab('Tasks')
  await expect(viewer.rows('Tasks')).toHaveText([/Plancompleted/, /Shippending/])
  await viewer.tab('Tools')
  await viewer.rows('Tools').filter({ hasText: 'Agent' }).click()
  await expect(viewer.rows('Tool calls')).toHaveCount(3)
  await viewer.button('Show every tool').click()
  await viewer.switch('Only failed').click()
  await viewer.rows('Tool calls').filter({ hasText: 'make' }).click()
  await expect(viewer.transcript.locator('[aria-current] .result')).toHaveText('No rule')
})

test("cost stands beside Claude Code's own total, and is split by category, type and model", async ({ viewer }) => {
  await viewer.open(troubled())
  await expect(viewer.stat('Claude Code’s total')).toHaveText('$1.23')
  const shares = viewer.section('Where the money went').getByRole('listitem')
  await viewer.button('category').click()
  await expect(shares.first()).toContainText('Starting prompt')
  await viewer.button('type').click()
  await expect(shares.first()).toContainText('reviewer')
  await viewer.button('model').click()
  await expect(shares).toHaveText([/sonnet-4-5/, /haiku-4-5/])
})

test('a MassGen run shows its votes, and a subagent opens like any agent', async ({ page, viewer }) => {
  await viewer.drop(fileURLToPath(new URL('../fixtures/massgen/.massgen', import.meta.url)))
  const winner = viewer.agent('agent_a').first()
  await expect(winner.getByRole('img', { name: 'winner' })).toBeVisible()
  for (const mark of ['answer', 'vote', 'winner']) await expect(winner.locator(`.mark-${mark}`)).toBeVisible()
  await expect(viewer.agent('agent_b').locator('.mark-restart')).toBeVisible()

  await viewer.select('flour')
  await expect(viewer.panel.getByRole('heading').first()).toHaveText('flour')
  await expect(viewer.panel.getByRole('navigation').getByRole('link')).toHaveText(['main', 'agent_a'])
  await expect(viewer.section('Prompt')).toContainText('Compare three flours')

  await viewer.tab('Votes')
  await viewer
    .rows('Votes')
    .filter({ hasText: /agent_b.*agent_a/ })
    .click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('It explains the choice of flour.')
  await expect(page.getByRole('link', { name: 'agent_a won' })).toBeVisible()
})

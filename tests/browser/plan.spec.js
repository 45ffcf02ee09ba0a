import { readOrders, runLint, work } from '../../www/demo/routine.js'
import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const MODEL = 'claude-opus-4-5'

/** Pays for an hour's cache that it never needs, reads a large file again and again, and runs a command that is gone. */
function wasteful(title) {
  const main = session({ title, model: MODEL, billing: { startTokens: 8000, cacheMinutes: 60 } }).prompt('Go')
  for (let time = 0; time < 3; time++) work(readOrders(main), 3)
  work(runLint(main).dispatch('reviewer', { model: MODEL }), 12).finish()
  return main.tool('Bash', { command: 'git log' }, { result: 'x'.repeat(4000), seconds: 30 }).say('Done.')
}

const three = () => ['One', 'Two', 'Three'].map(wasteful)
const planOf = (viewer) => viewer.section('What to change')
const lineOf = (viewer, text) =>
  planOf(viewer).locator('.plan-line', { has: viewer.page.getByRole('checkbox', { name: text }) })
const totalOf = (viewer) => planOf(viewer).getByRole('status')

/** The top of the range that a figure shows. */
async function dollarsOf(figure) {
  await expect(figure).toContainText('$')
  await expect(figure).not.toHaveAttribute('aria-busy', 'true')
  return Number(/\$(?:[\d.]+–)?([\d.]+)/.exec(await figure.textContent())[1])
}

test('the total is that of the ticked changes together, and follows each tick', async ({ page, viewer }) => {
  await viewer.open(...three())
  const [cache, file] = [lineOf(viewer, /five-minute/), lineOf(viewer, /orders\.json/)]
  const alone = [await dollarsOf(cache.locator('strong')), await dollarsOf(file.locator('strong'))]
  const planned = await dollarsOf(totalOf(viewer))

  const ticked = planOf(viewer).getByRole('checkbox', { checked: true })
  while (await ticked.count()) await ticked.first().click()
  await expect(totalOf(viewer)).toHaveText('together: nothing is ticked')
  await cache.getByRole('checkbox').check()
  await expect.poll(() => dollarsOf(totalOf(viewer))).toBe(alone[0])
  await file.getByRole('checkbox').check()
  await expect.poll(() => dollarsOf(totalOf(viewer))).toBeGreaterThan(Math.max(...alone))
  expect(await dollarsOf(totalOf(viewer))).toBeLessThan(alone[0] + alone[1])

  await page.goBack()
  await expect(file.getByRole('checkbox')).not.toBeChecked()
  await viewer.button('Back to the advice').click()
  await expect.poll(() => dollarsOf(totalOf(viewer))).toBe(planned)
})

test('a value moves the saving as it is typed, in one history entry, and a bad one says why', async ({
  page,
  viewer,
}) => {
  await viewer.open(...three())
  const line = lineOf(viewer, /orders\.json/)
  const [field, saving] = [line.getByRole('textbox'), line.locator('strong')]
  const [advised, before] = [await field.inputValue(), await dollarsOf(saving)]
  await field.click()
  await field.selectText()
  await page.keyboard.type('90')
  await expect.poll(() => dollarsOf(saving)).toBeLessThan(before / 3)
  await page.keyboard.type('0')
  await expect(line.getByRole('alert')).toContainText('“900” is over 100%')
  await field.blur()
  await expect(field).toHaveValue('90%')
  await page.goBack()
  await expect(field).toHaveValue(advised)
})

test('a cheaper model is offered but not ticked, and a failure has its cost and no tick', async ({ viewer }) => {
  await viewer.open(...three())
  const model = lineOf(viewer, /subagents/i)
  await expect(model).toContainText('quality is yours to judge')
  await expect(model.getByRole('checkbox')).not.toBeChecked()
  const before = await dollarsOf(totalOf(viewer))
  await model.getByRole('checkbox').check()
  await expect.poll(() => dollarsOf(totalOf(viewer))).toBeGreaterThan(before)

  const failure = planOf(viewer).locator('.plan-line', { hasText: 'pnpm: command not found' })
  await expect(failure.locator('.plan-saving')).toHaveText(/^cost \$/)
  await expect(failure.getByRole('checkbox')).toHaveCount(0)
  await failure.getByRole('button', { name: /^evidence/ }).click()
  await failure.getByRole('link').first().click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('pnpm lint')
})

test('a change is added from the menu or from a row of the profile, and removed again', async ({ viewer }) => {
  await viewer.open(...three())
  const before = await dollarsOf(totalOf(viewer))
  await planOf(viewer).getByLabel('Try another change').selectOption({ label: 'Cut the starting prompt…' })
  await expect(lineOf(viewer, 'Cut the starting prompt').getByRole('textbox')).toBeFocused()
  await expect.poll(() => dollarsOf(totalOf(viewer))).toBeGreaterThan(before)
  await viewer.button('Remove: Cut the starting prompt').click()
  await expect.poll(() => dollarsOf(totalOf(viewer))).toBe(before)

  await viewer.tab('Profile')
  await viewer.button('Try less of Read /home/dev/shop/fixtures/orders.json').click()
  await expect(lineOf(viewer, /orders\.json/).getByRole('textbox')).toBeFocused()
  await viewer.page.getByRole('button', { name: /^Tool results, / }).click()
  await viewer.button('Try less of Bash git').click()
  const added = lineOf(viewer, 'Cut the results of git')
  await expect(added.getByRole('textbox')).toBeInViewport()
  expect(await dollarsOf(added.locator('strong'))).toBeGreaterThan(0)
})

test('the address holds the plan, and a change that names nothing stays out of the total', async ({
  page,
  viewer,
  site,
}) => {
  await viewer.demo()
  await viewer.library()
  await planOf(viewer).getByLabel('Try another change').selectOption({ label: 'Cut thinking…' })
  await page.keyboard.type('10')
  await expect(page).toHaveURL(/thinking%3D10%25/)
  const total = await dollarsOf(totalOf(viewer))

  const address = page.url().replace('plan=', `plan=${encodeURIComponent('file:gone.txt=10%\n')}`)
  await page.goto('about:blank')
  await page.goto(address)
  expect(address.startsWith(site)).toBe(true)
  await expect(lineOf(viewer, 'Cut thinking').getByRole('textbox')).toHaveValue('10%')
  await expect(lineOf(viewer, 'Cut gone.txt').locator('.error')).toContainText('gone.txt')
  expect(await dollarsOf(totalOf(viewer))).toBe(total)
})

test('a session has a plan of its own, and hidden text hides the names in a plan', async ({ page, viewer }) => {
  await viewer.open(...three())
  await lineOf(viewer, /orders\.json/)
    .getByRole('textbox')
    .fill('60')
  await viewer.rows('Sessions').filter({ hasText: 'Two' }).click()
  await viewer.tab('Profile')
  await expect(lineOf(viewer, /orders\.json/).getByRole('textbox')).not.toHaveValue('60%')
  await viewer.library()
  await expect(lineOf(viewer, /orders\.json/).getByRole('textbox')).toHaveValue('60%')

  await viewer.switch('Hide text').click()
  await expect(totalOf(viewer)).toContainText('$')
  expect(page.url() + (await page.locator('#app').innerHTML())).not.toContain('orders')
})

test('while text is hidden, a change does not call a command by its id', async ({ page, viewer }) => {
  await viewer.open(...three())
  await viewer.switch('Hide text').click()
  await viewer.tab('Profile')
  await page.getByRole('button', { name: /^Tool results, / }).click()
  await page
    .getByRole('button', { name: /^Try less of Bash/ })
    .first()
    .click()
  await expect(planOf(viewer).locator('.plan-action').last()).toContainText('Cut the results of one command')
})

test('saved and kept sessions are replayed like their logs', async ({ page, viewer }) => {
  const withLessStart = async () => {
    await planOf(viewer).getByLabel('Try another change').selectOption({ label: 'Cut the starting prompt…' })
    return dollarsOf(lineOf(viewer, 'Cut the starting prompt').locator('strong'))
  }
  await viewer.open(...three())
  const fromLogs = await withLessStart()
  await viewer.button('Share').click()
  const report = await viewer.save('Report JSON')
  await page.keyboard.press('Escape')
  await viewer.button('Keep').click()
  await viewer.dialog.getByRole('button', { name: /^Keep \d/ }).click()
  await expect(viewer.dialog.getByText('Size', { exact: true }).locator('+ dd')).toHaveText(/\d+ kB/)
  await viewer.button('Close').click()
  await expect(viewer.button('Kept')).toBeVisible()

  await page.goto(page.url().split('#')[0])
  expect(await withLessStart()).toBe(fromLogs)
  await viewer.drop(report)
  await viewer.ready()
  expect(await withLessStart()).toBe(fromLogs)
})

test('the profile lists the failures that repeat and the slowest programs, which lead to a call', async ({
  page,
  viewer,
}) => {
  await viewer.open(...three())
  await viewer.tab('Profile')
  const failure = viewer.section('Failures that repeat').getByRole('row').nth(1)
  await expect(failure.getByRole('cell')).toHaveText([/pnpm: command not found/, '3', '3', /s$/, /^\$/])
  await failure.getByRole('link').click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('pnpm lint')
  await page.goBack()
  const git = viewer.section('Slowest programs').getByRole('row').filter({ hasText: 'git' })
  await expect(git).toContainText('1m 30s')
  await git.getByRole('link').click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('git log')
})

test('a skill shows the work that it set off, and an agent type that was never started is listed', async ({
  viewer,
}) => {
  const main = session({ model: MODEL, agentTypesOffered: ['reviewer', 'designer'] }).typed('ship')
  main.dispatch('reviewer').finish()
  await viewer.open(main.say('Shipped.'), session().prompt('Other').say('Done.'))
  await viewer.tab('Skills')
  await expect(viewer.section('Skills by agent type').getByTitle(/in 3 requests and 1 agent$/)).toHaveText(/^\$/)
  await viewer.tab('Agent types')
  await expect(viewer.section('On offer, never used').getByRole('listitem')).toHaveText(['designer'])
})

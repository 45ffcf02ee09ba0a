/** Figures agree with their neighbours, things can be told apart, and nothing is cut off. */

import { join } from 'node:path'
import { work } from '../../www/demo/routine.js'
import { session } from '../../www/demo/transcript.js'
import { cutAmong, expect, test } from './viewer.js'

const spending = (title, output, options) =>
  session({ title, ...options })
    .prompt('Go')
    .say('Done.', { output })

test('a change between two lower bounds is the difference of the figures beside it', async ({ page, viewer }) => {
  const compacted = (title, output, grow) => spending(title, output).say('Full.', { grow }).compact().say('Done.')
  await viewer.open(compacted('Large context', 1000, 160_000), compacted('Much output', 42_180, 1000))
  await viewer.tab('Compare')
  const cells = viewer.section('In all').getByRole('row', { name: 'Cost' }).getByRole('cell')
  await expect(cells).toHaveText([/^≥/, /^≥/, /as logged$/])
  const [a, b, change] = (await cells.allTextContents()).map((text) =>
    Number(text.replace('−', '-').replace(/[^\d.-]/g, '')),
  )
  expect(change).toBeCloseTo(b - a, 6)
  await expect(page.getByText('the true one may differ')).toBeVisible()
})

test('a session compared with itself, a backward range and a short year each get a message', async ({
  page,
  viewer,
}) => {
  await viewer.open(spending('One', 100), spending('Two', 200))
  await viewer.tab('Compare')
  for (const side of ['A', 'B']) await page.getByLabel(`Session ${side}`).selectOption({ index: 0 })
  await expect(page.getByText('A and B are the same session')).toBeVisible()

  const from = page.getByLabel('from', { exact: true })
  await from.pressSequentially('120126')
  await from.blur()
  await expect(page.getByText('until its year has four digits')).toBeVisible()
  await from.fill('2026-12-05')
  await page.getByLabel('to', { exact: true }).fill('2026-11-20')
  await expect(page.getByRole('alert')).toContainText('The range starts after it ends.')
  await viewer.button('Swap the dates').click()
  await expect(viewer.title).toHaveText('2 sessions')
})

test('on a phone, Compare fits the screen with each figure on one line', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 390, height: 800 })
  await viewer.open(
    spending('One', 100).skill('tax').compact().say('On.'),
    spending('Two', 90_000).compact().say('On.'),
  )
  await viewer.tab('Compare')
  await expect(page.locator('table.compare')).toHaveCount(4)
  await expect.poll(() => cutAmong(page.locator(':has(> table.compare)'))).toEqual([])
  await expect(page.locator('.compare td.number').first()).toHaveCSS('white-space', 'nowrap')
  await viewer.section('By agent type').getByRole('button', { name: 'Runs' }).click()
  await expect(viewer.section('By agent type').getByRole('row', { name: 'main' })).toHaveText('main11')
})

for (const width of [390, 1440]) {
  test(`at ${width} px every session of a mixed list names its program`, async ({ page, viewer }) => {
    await page.setViewportSize({ width, height: 2000 })
    await viewer.demo()
    await viewer.library()
    await viewer.switch('Group by project').click()
    await expect(viewer.rows('Sessions')).toHaveCount(13)
    for (const row of await viewer.rows('Sessions').all()) await expect(row.locator('.program')).toBeVisible()
    expect(await cutAmong(viewer.rows('Sessions').locator('.program'))).toEqual([])
  })
}

test('at 1280 px the timeline has room, and long skill names are whole', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const preloads = ['review', 'system', 'tokens', 'motion'].map((end) => `frontend-design-guidelines-${end}`)
  const main = session().prompt('Go')
  main.dispatch('domain-architect', { preloads }).finish()
  await viewer.open(main)
  const row = viewer.agent('domain-architect')
  await expect(row.locator('.skill .clip')).toHaveText(preloads)
  expect(await cutAmong(row.locator('.skill .clip'))).toEqual([])
  expect((await row.locator('.lane').boundingBox()).width).toBeGreaterThan(340)
})

test('a chosen filter and the labels of the context chart are not cut off', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const wide = session({ title: 'Wide', model: 'gpt-5.4' }).prompt('Go').say('Done.', { grow: 900_000 })
  await viewer.open(wide, spending('Dated', 100, { model: 'claude-sonnet-4-5-20250929' }))
  const models = page.getByRole('combobox', { name: 'Model' })
  await models.selectOption('claude-sonnet-4-5-20250929')
  expect((await models.boundingBox()).width).toBeGreaterThan(180)
  await viewer.button('Clear filters').click()
  await viewer.names('Sessions').getByText('Wide').click()
  await viewer.select('main')
  const label = viewer.panel.locator('.context-chart text').last()
  await expect(label).toHaveText('1.05M')
  expect(await label.evaluate((text) => text.getBBox().x)).toBeGreaterThanOrEqual(0)
})

test('a voter’s name is whole, and no column is kept for reasons that were not given', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const voters = ['research_specialist_for_prices_and_stock', 'research_specialist_for_prices_and_taxes']
  const vote = { timestamp: '2026-12-16T14:00:00', event_type: 'vote', round_number: 0, data: { target_id: voters[0] } }
  const events = voters.map((agent_id) => `${JSON.stringify({ ...vote, agent_id })}\n`).join('')
  const path = 'massgen_logs/log_20261216_140000_000100/turn_1/attempt_1/events.jsonl'
  await viewer.drop(viewer.writeFiles({ [path]: events }, '.massgen'))
  await viewer.tab('Votes')
  await expect(viewer.rows('Votes')).toContainText(voters)
  expect(await cutAmong(viewer.rows('Votes').locator('.clip'))).toEqual([])
  await expect(viewer.table('Votes').getByRole('columnheader')).toHaveText(['When', 'Turn', 'Voter', 'Voted for'])
})

test('sources have names that a reader knows', async ({ viewer }) => {
  const attach = (attachment) => ({ type: 'attachment', attachment, rendered: [{ content: 'word '.repeat(4000) }] })
  const main = session().record(attach({ type: 'deferred_tools_delta' }))
  main.record(attach({ type: 'nested_memory', path: '/home/dev/shop/CLAUDE.md' }))
  await viewer.open(main.prompt('Go').say('Done.', { grow: 30_000 }))
  await viewer.select('main')
  await expect(viewer.section('Largest sources')).toContainText('List of deferred tools')
  await expect(viewer.section('Largest sources')).toContainText('Instruction fileCLAUDE.md')
})

test('Resume goes to the project’s folder, whatever it is called, and needs the log', async ({ page, viewer }) => {
  const commands = {
    "/home/dev/Ann's $(shop)": "cd '/home/dev/Ann'\\''s $(shop)' && claude --resume",
    'D:\\work\\my shop': 'pushd "D:\\work\\my shop" && claude --resume',
  }
  for (const [cwd, command] of Object.entries(commands)) {
    const main = spending('Resumable', 100, { cwd })
    await viewer.drop(viewer.writeFiles(main.files(), main.sessionId))
    await expect(viewer.button('Resume')).toHaveAttribute('title', `Copy “${command} ${main.sessionId}”`)
  }
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  const saved = await viewer.save('Report JSON')
  await page.reload()
  await viewer.drop(saved)
  await expect(viewer.title).toHaveText('Resumable')
  await expect(viewer.button('Resume')).toBeHidden()
})

test('the start screen shows no path while text is hidden', async ({ page, viewer }) => {
  await viewer.switch('Hide text').click()
  await viewer.drop(join(viewer.writeFiles({ 'zebra-payroll.jsonl': 'no log' }), 'zebra-payroll.jsonl'))
  await expect(page.getByRole('alert')).toContainText('Switch off “Hide text” to see why')
  await expect(page.locator('body')).not.toContainText('zebra')
  await viewer.switch('Hide text').click()
  await expect(page.getByRole('alert')).toContainText('zebra-payroll')
})

test('a session that begins while another is followed is announced', async ({ page, viewer }) => {
  await viewer.open(spending('First', 100))
  await viewer.switch('Follow').click()
  viewer.write(spending('Second', 100))
  await page.getByRole('status').getByRole('link', { name: 'Second' }).click()
  await expect(viewer.title).toHaveText('Second')
  await expect(page.getByText('A new session began')).toBeHidden()
})

function team(title, grow) {
  const main = spending(title, 100).skill('tax')
  main.dispatch('builder', { preloads: ['style'], model: 'claude-haiku-4-5' }).finish('Built.', { grow })
  main.dispatch('tester', { preloads: ['style', 'checks'], model: 'claude-haiku-4-5' }).finish()
  return main
}

test('the agent type filter shows the skills and the row of that type alone', async ({ page, viewer }) => {
  await viewer.open(team('One', 50_000), team('Two', 60_000))
  await page.getByRole('combobox', { name: 'Agent type' }).selectOption('builder')
  await expect(viewer.rows('Sessions').locator('.skill .clip')).toHaveText(['style', 'style'])
  await viewer.tab('Agent types')
  await expect(viewer.names('Agent types')).toHaveText(['builder'])
  await viewer.tab('Skills')
  await expect(page.locator('.matrix tbody th')).toHaveText(['style'])
  await expect(page.locator('.matrix tbody td').first()).toHaveText('2')
  await expect(page.locator('.matrix')).not.toContainText('tester')
})

test('the library leads to its fullest agent, and to that of each session and type', async ({ page, viewer }) => {
  await viewer.open(team('Roomy', 50_000), team('Tight', 170_000))
  const expectBuilderOf = async (title) => {
    await expect(viewer.title).toHaveText(title)
    await expect(viewer.panel.getByRole('heading').first()).toHaveText('builder')
    await page.goBack()
  }
  await viewer.stat('Fullest agent').getByRole('link', { name: '~85%' }).click()
  await expectBuilderOf('Tight')
  await viewer.rows('Sessions').getByRole('link', { name: '~25%' }).click()
  await expectBuilderOf('Roomy')
  await viewer.tab('Agent types')
  await viewer.rows('Agent types').getByRole('link', { name: '170k' }).click()
  await expectBuilderOf('Tight')
})

test('a main log alone does not pass off its own unlogged cost as all that is missing', async ({ viewer }) => {
  const main = spending('Compacted', 1000).say('Full.', { grow: 160_000 }).compact()
  main.dispatch('builder').finish('Built.', { output: 900_000 })
  const folder = viewer.write(main)
  await viewer.drop(join(folder, main.path))
  await expect(viewer.stat('Cost')).toHaveText(/^at least \$1\.\d+$/)
  await viewer.drop(folder)
  await expect(viewer.stat('Cost')).toHaveText(/^at least \$14\.\d+ \+ about \$0\.\d+ not logged$/)
})

test('the folder of its agents completes a main log', async ({ viewer }) => {
  const main = spending('Whole', 1000)
  main.dispatch('builder').finish('Built.', { output: 900_000 })
  const folder = viewer.write(main)
  await viewer.drop(join(folder, main.path))
  await expect(viewer.stat('Cost')).toHaveText(/^at least \$0\.\d+$/)
  await viewer.drop(join(folder, main.path.replace('.jsonl', '')))
  await expect(viewer.stat('Cost')).toHaveText(/^\$13\.\d+$/)
  await expect(viewer.title).toHaveText('Whole')
})

test('a hook’s text can be found and opened', async ({ viewer }) => {
  await viewer.open(
    spending('Plain', 100),
    spending('Hooked', 100).hook('SessionStart', 'Mind the teapot.').say('Yes.'),
  )
  await viewer.searchAll('teapot')
  await expect(viewer.found).toHaveText(/^1 row/)
  await viewer.rows('Found').last().click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('Mind the teapot.')
})

test('a finding names a file only with that file’s own share of the peak', async ({ viewer }) => {
  const main = session({ model: 'claude-haiku-4-5', billing: { startTokens: 9000 } }).prompt('Go')
  for (const name of ['cups', 'mugs', 'jugs']) {
    main.tool('Read', { file_path: `/home/dev/shop/${name}.csv` }, { result: 'cup,mug '.repeat(22_000) })
  }
  await viewer.open(main.say('Read.'))
  const finding = viewer.section('Findings').getByRole('link', { name: 'of its peak' })
  await expect(finding).toContainText(/9\d% of its peak was results of Read/)
  await expect(finding).not.toContainText('.csv')
})

test('a plugin’s skill is listed as never used, though another of its short name was', async ({ viewer }) => {
  const main = session({ skillsOffered: ['review', 'plugin:review'] }).prompt('Go')
  await viewer.open(main.skill('review'))
  await viewer.tab('Skills')
  await expect(viewer.section('On offer, never used').getByRole('listitem')).toHaveText(['plugin:review'])
})

function rereading(title, paths) {
  const main = session({ title, billing: { startTokens: 8000 } }).prompt('Go')
  for (const path of [...paths, ...paths, ...paths]) {
    main.tool('Read', { file_path: `/home/dev/shop/${path}` }, { result: 'cup,mug '.repeat(5000) })
    work(main, 2)
  }
  return main
}

test('advice tells two files of one name apart', async ({ viewer }) => {
  await viewer.open(...['One', 'Two', 'Three'].map((title) => rereading(title, ['cart/index.ts', 'till/index.ts'])))
  await expect(viewer.section('What to change')).toContainText('index.ts')
  await expect(viewer.section('What to change')).toContainText(/cart\/index\.ts.*till\/index\.ts/)
})

test('the cases of advice are told apart, though their sessions’ titles begin alike', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 390, height: 800 })
  const plans = ['Wrap the gifts', 'Count the stock', 'Price the mugs']
  await viewer.open(...plans.map((plan) => rereading(`Implement the following plan: ${plan}`, ['orders.json'])))
  await page.getByRole('button', { name: /^evidence.*orders\.json/ }).click()
  const titles = viewer.section('What to change').locator('.place-session')
  await expect(titles).toHaveCount(3)
  expect((await titles.allTextContents()).sort()).toEqual(plans.map((plan) => `…${plan}`).sort())
  expect(await cutAmong(titles)).toEqual([])
})

test('a change of one cent is written as one', async ({ viewer }) => {
  // As floats, 0.06 less 0.05 is a little under a cent.
  const costing = (output) => session().prompt('Go').say('Done.', { output, grow: 1 })
  await viewer.open(costing(2000), costing(2400))
  await viewer.tab('Compare')
  const cells = viewer.section('In all').getByRole('row', { name: 'Cost' }).getByRole('cell')
  await expect(cells.last()).toHaveText(/^[+−]\$0\.01$/)
})

test('the icicle gives the cause of a rebuild in words', async ({ page, viewer }) => {
  const main = session().prompt('Go').say('Half.', { grow: 100_000 })
  await viewer.open(main.prompt('Go on').say('Done.', { isCacheLost: true }))
  await viewer.tab('Profile')
  await expect(page.getByRole('group', { name: 'Icicle' })).toContainText('no reason logged')
})

test('models that differ at their ends are whole in the agent table', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const main = session({ model: 'gemini-2.5-flash' }).prompt('Go')
  main.dispatch('builder', { model: 'gemini-2.5-flash-lite' }).finish()
  await viewer.open(main)
  const models = viewer.rows('Agents').getByTitle(/^gemini/)
  await expect(models).toHaveCount(2)
  expect(await cutAmong(models)).toEqual([])
})

test('an agent whose file is missing is not said to have called no tool', async ({ viewer }) => {
  const main = spending('Alone', 100)
  main.dispatch('builder').tool('Read').finish()
  await viewer.drop(join(viewer.write(main), main.path))
  await viewer.select('builder')
  await expect(viewer.panel.getByText('Tool calls', { exact: true }).locator('+ dd')).toHaveText('–')
})

test('a session says how many of its agents’ files are missing', async ({ page, viewer }) => {
  const main = spending('Alone', 100)
  for (let time = 0; time < 3; time++) main.dispatch('builder').finish()
  await viewer.drop(join(viewer.write(main), main.path))
  await expect(page.getByRole('note')).toContainText(/transcript is missing.*\(3 times\)/)
})

/** A link lands on its evidence, and the row says what the link promised. */

import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const lines = (count, text) => Array.from({ length: count }, (_, at) => `${text} ${at}`).join('\n')
const target = (viewer) => viewer.transcript.locator('[aria-current]')

function steps(agent, count) {
  for (let step = 0; step < count; step++) agent.tool('Bash', { command: `step ${step}` }, { grow: 10 })
  return agent
}

async function search(page, text) {
  await page.getByRole('searchbox').fill(text)
  await page.keyboard.press('Enter')
}

test('a finding about the cache opens a row that gives the pause and the cost', async ({ viewer }) => {
  const main = session().prompt('Go').say('Half.', { grow: 400_000 })
  await viewer.open(
    main
      .wait(95 * 60)
      .prompt('Go on')
      .say('Done.', { isCacheLost: true }),
  )
  await viewer.section('Findings').getByRole('link', { name: 'rebuilt' }).click()
  await expect(target(viewer).getByRole('note')).toHaveText(
    /expired \(a pause of 1h 35m\)\. 400k tokens were written again, for an extra \$2\.30/,
  )
  await viewer.tab('Overview')
  await expect(viewer.section('Prompt cache')).toContainText('1 lasted over five minutes. The longest was 1h 35m.')
  await viewer.section('Cache rebuilds').getByRole('link').click()
  await expect(target(viewer)).toContainText('Done.')
})

test('a rebuild names the change before it', async ({ viewer }) => {
  const main = session().prompt('Go').say('Half.', { grow: 50_000 })
  main.skill('tax').say('Taxed.', { isCacheLost: true })
  main.model = 'claude-haiku-4-5'
  await viewer.open(main.prompt('Go on').say('Done.', { isCacheLost: true }))
  await viewer.read('main')
  await expect(viewer.transcript.getByRole('note')).toHaveText([
    /skill was called \(tax\)/,
    /from opus-4-6 to haiku-4-5/,
  ])
})

test('running out of context opens a row that says what filled it, and what that cost', async ({ viewer }) => {
  const main = session({ billing: { startTokens: 9000 } }).prompt('Go')
  const reader = main.dispatch('reader').tool('Read', { file_path: 'big.csv' }, { result: 'cup,mug '.repeat(60_000) })
  reader.say('Read.').compact().finish()
  await viewer.open(main)
  await viewer.section('Findings').getByRole('link', { name: 'ran out of context' }).click()
  await expect(target(viewer).getByRole('note')).toHaveText(
    /ran out of context.*peaked at 1\d\dk tokens \(tool results.*cost ≥\$0\.\d+/,
  )
  await viewer.section('Findings').getByRole('link', { name: 'was compacted' }).click()
  await expect(target(viewer).getByRole('note')).toHaveText(/ran out here.*tool results 1\d\dk/)
})

test('each marker opens its own row and has its own tip, also where they fall together', async ({ page, viewer }) => {
  const main = steps(session().prompt('Go').say('Half.', { grow: 50_000 }), 5)
  main.skill('tax', { isCacheLost: true })
  steps(main.dispatch('builder', { preloads: ['style', 'money'] }), 5).finish()
  await viewer.open(main)
  const tip = page.getByRole('tooltip')
  await viewer.agent('builder').locator('.mark-skill').hover()
  await expect(tip).toHaveText(/Skill style.*Also here: Skill money/)
  await viewer.agent('main').locator('.mark-skill').hover()
  await expect(tip).toContainText('Skill tax')
  await viewer.agent('main').locator('.mark-skill').click()
  await expect(target(viewer).locator('.row-skill')).toContainText('tax')
  await viewer.agent('main').locator('.mark-rebuild').hover()
  await expect(tip).toContainText('Cache rebuilt')
})

test('a skill’s marker on the timeline opens the skill, though a rebuild is drawn under it', async ({
  page,
  viewer,
}) => {
  const main = steps(session().prompt('Go').say('Half.', { grow: 50_000 }), 150)
  await viewer.open(steps(main.skill('tax').say('Taxed.', { isCacheLost: true }), 150))
  const marker = viewer.agent('main').locator('.mark-skill')
  // The right half of the marker is nearer in time to the rebuild.
  const position = { x: 10, y: 8 }
  await marker.hover({ position })
  await expect(page.getByRole('tooltip')).toContainText('Skill tax')
  await marker.click({ position })
  await expect(target(viewer).locator('.row-skill')).toContainText('tax')
})

test('a skill’s marker on the context chart opens the skill, and not the rebuild at the same request', async ({
  page,
  viewer,
}) => {
  const main = steps(session().prompt('Go').say('Half.', { grow: 50_000 }), 5)
  await viewer.open(steps(main.skill('tax').say('Taxed.', { isCacheLost: true }), 5))
  await viewer.select('main')
  const chart = viewer.panel.locator('.context-chart')
  await chart.locator('.mark-rebuild').first().hover()
  await expect(page.getByRole('tooltip')).toHaveText(/^Cache rebuilt/)
  await chart.locator('.mark-skill').first().hover()
  await expect(page.getByRole('tooltip')).toHaveText(/^Skill tax/)
  await chart.locator('.mark-skill').first().click()
  await expect(target(viewer).locator('.row-skill')).toContainText('tax')
})

test('a finding about the context opens its peak, and not a later read of the same file', async ({ viewer }) => {
  const main = session({ billing: { startTokens: 9000 } }).prompt('Go')
  const reader = main.dispatch('reader')
  const read = (rows) => reader.tool('Read', { file_path: 'big.csv' }, { result: 'cup,mug '.repeat(rows) })
  read(30_000)
  read(30_000).say('At the peak.').compact()
  steps(read(40_000), 20).finish()
  await viewer.open(main)
  await viewer.section('Findings').getByRole('link', { name: 'ran out of context' }).click()
  await expect(target(viewer)).toContainText('At the peak.')
})

test('a hook, an instruction file, an attached file and a listing each open their own row', async ({
  page,
  viewer,
}) => {
  const text = (word) => `${word} `.repeat(2000)
  const attach = (attachment, word) => ({ type: 'attachment', attachment, rendered: [{ content: text(word) }] })
  const main = session().prompt('Go').say('Begun.').hook('UserPromptSubmit', text('teapot'))
  main.record(attach({ type: 'nested_memory', path: '/home/dev/shop/CLAUDE.md' }, 'saucer'))
  main.record(attach({ type: 'file', filename: '/home/dev/shop/stock.csv' }, 'kettle'))
  main.record(attach({ type: 'deferred_tools_delta' }, 'ladle'))
  await viewer.open(main.say('Done.', { grow: 14_000 }))
  await viewer.select('main')
  const sources = {
    UserPromptSubmit: 'teapot',
    'CLAUDE.md': 'saucer',
    'stock.csv': 'kettle',
    'deferred tools': 'ladle',
  }
  for (const [name, word] of Object.entries(sources)) {
    await viewer.section('Largest sources').getByRole('link', { name }).click()
    await expect(target(viewer)).toContainText(word)
    await page.goBack()
  }
})

test('an earlier search does not override the place that an error link asks for', async ({ page, viewer }) => {
  const error = `teapot\n${lines(3000, 'compiling')}\nerror: no such table`
  await viewer.open(steps(session().prompt('Go').tool('Bash', { command: 'make' }, { error }), 50))
  await search(page, 'teapot')
  await viewer.rows('Found').click()
  await expect(target(viewer)).toContainText('compiling 1500')
  await viewer.tab('Tools')
  await viewer.switch('Only failed').click()
  await viewer.rows('Tool calls').click()
  await expect(target(viewer).getByText('error: no such table')).toBeInViewport({ ratio: 1 })
  await expect(target(viewer)).not.toContainText('compiling 1500')
})

test('a double click on a finding opens that finding', async ({ page, viewer }) => {
  const main = session().prompt('Go')
  for (let index = 0; index < 5; index++) main.dispatch(`helper-${index}`).finish()
  for (const name of ['first', 'second', 'third', 'fourth']) main.dispatch(name).fail()
  await viewer.open(main)
  const finding = viewer.section('Findings').getByRole('link').first()
  const name = await finding.locator('strong').textContent()
  const { y } = await finding.boundingBox()
  await finding.click()
  await expect(target(viewer)).toBeInViewport()
  expect((await finding.boundingBox()).y, 'the list has moved under the pointer').toBeLessThan(y - 20)
  // How far it moves depends on the layout, so the second click is aimed at something that would open.
  await viewer.agent('helper-4').locator('.name').hover()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  await expect(viewer.panel.getByRole('heading').first()).toHaveText(name)
})

test('Back and a reload return to a hit deep inside a long row', async ({ page, viewer }) => {
  const result = `${lines(2000, 'mug')}\none teapot\n${lines(2000, 'jug')}`
  const main = steps(steps(session().prompt('Go'), 50).tool('Read', { file_path: 'stock.csv' }, { result }), 200)
  await viewer.open(main)
  await search(page, 'teapot')
  await viewer.rows('Found').click()
  const isWordInView = () =>
    viewer.transcript.evaluate((area) => {
      const word = [...(CSS.highlights.get('found') ?? [])][0]?.getBoundingClientRect()
      const view = area.getBoundingClientRect()
      return word !== undefined && word.top > view.top && word.bottom < view.bottom
    })
  await expect.poll(isWordInView).toBe(true)
  await viewer.library()
  await page.goBack()
  await expect.poll(isWordInView).toBe(true)
  await page.reload()
  await viewer.open(main)
  await expect.poll(isWordInView).toBe(true)
})

test('the list of hits gives each one’s time and tool, and marks the one that is open', async ({ page, viewer }) => {
  await viewer.open(session().prompt('Find the teapot').tool('Grep', { pattern: 'teapot' }).say('No teapot.'))
  await search(page, 'teapot')
  await expect(viewer.rows('Found')).toHaveText([/^09:00:00prompt/, /^09:00:03Grep/, /^09:00:07text/])
  await viewer.rows('Found').nth(1).click()
  await expect(viewer.table('Found').locator('[aria-selected="true"]')).toContainText('Grep')
})

test('a reload of a skill has a marker, a count and a row, and its finding opens it', async ({ page, viewer }) => {
  const body = 'Round once. '.repeat(30_000)
  const main = session({ billing: { startTokens: 9000 } }).prompt('Go')
  const reviewer = main.dispatch('reviewer', { model: 'claude-opus-4-6' }).preload('money', { body }).finish()
  main.wait(100)
  steps(reviewer.resume('Once more.').preload('money', { body }), 20).finish()
  await viewer.open(main)
  await viewer.section('Findings').getByRole('link', { name: 'loaded skills again' }).click()
  await expect(target(viewer)).toContainText('money')
  const reload = page.url().match(/row=[^&]+/)[0]
  await viewer.tab('Overview')
  await expect(viewer.panel.locator('.context-chart .mark-skill').first()).toHaveAttribute('d', /^M[^M]+M[^M]+$/)
  await viewer.tab('Skills')
  await expect(page.locator('.matrix th').nth(2)).toHaveText('Reloads')
  await expect(page.locator('.matrix td').nth(1)).toHaveText('1')
  await viewer.rows('Skill uses').filter({ hasText: 'preloaded again' }).click()
  expect(page.url()).toContain(reload)
})

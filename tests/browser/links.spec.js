/** Follows every kind of link on the demo, and compares what it lands on with what the link said. */

import { expect, test } from './viewer.js'

/** Of a long list, this many from the top are followed. */
const MOST = 4

const target = (viewer) => viewer.transcript.locator('[aria-current]')
const openAgent = (viewer) => viewer.panel.getByRole('heading').first()
const cell = (row, at) => row.getByRole('gridcell').nth(at)

/** Clicks each link in turn and comes back. `read` runs on the link, and gives the check of the place that it opens. */
async function followEach(links, read, most = MOST) {
  await expect(links.first()).toBeVisible()
  const page = links.page()
  const count = Math.min(await links.count(), most)
  for (let at = 0; at < count; at++) {
    const check = await read(links.nth(at))
    await links.nth(at).click()
    await check()
    await page.goBack()
  }
}

// Each test makes dozens of moves.
test.slow()
test.beforeEach(({ viewer }) => viewer.demo())

test('each finding opens its agent on the error or on a note that explains it', async ({ viewer }) => {
  const evidence = [
    [/rebuilt/, /Cache rebuilt .* tokens were written again/],
    [/compacted/, /The context ran out here/],
    [/context/, /context peaked at|The context ran out here/],
    [/interrupted/, /interrupt/i],
    [/a11y-check/, /Unknown skill: a11y-check/],
    [/Bash/, /EADDRINUSE/],
    [/failed/, /529 Overloaded/],
    [/again|times|twice/, /money-rules|style-guide/],
  ]
  const findings = viewer.section('Findings')
  await findings.getByRole('button').click()
  const read = async (link) => {
    const [agent, text] = [
      await link.locator('strong').textContent(),
      await link.locator('.finding-text').textContent(),
    ]
    const expected = evidence.find(([said]) => said.test(text))?.[1]
    return async () => {
      await expect(openAgent(viewer), text).toHaveText(agent)
      if (expected) await expect(target(viewer), text).toContainText(expected)
    }
  }
  await followEach(findings.getByRole('link'), read, Infinity)
})

test('a call, a skill, a task and a hit each open their own row or agent', async ({ page, viewer }) => {
  await viewer.tab('Tools')
  await followEach(viewer.rows('Tool calls'), async (row) => {
    const [time, tool] = [await cell(row, 0).textContent(), await cell(row, 2).textContent()]
    return () => expect(target(viewer).locator('.row-head')).toContainText(`${time}${tool}`)
  })
  await viewer.tab('Skills')
  const skillOf = async (row) => {
    const skill = await row.locator('.skill .clip').textContent()
    return () => expect(target(viewer)).toContainText(skill)
  }
  await followEach(viewer.rows('Skill uses'), skillOf, 10)
  await viewer.tab('Tasks')
  await followEach(viewer.rows('Tasks'), () => () => expect(openAgent(viewer)).toHaveText('main'), 1)
  await page.getByRole('searchbox').fill('EADDRINUSE')
  await page.keyboard.press('Enter')
  await followEach(viewer.rows('Found'), () => () => expect(target(viewer)).toContainText('EADDRINUSE'))
})

test('every link of an agent’s overview opens a row, or the agent that it names', async ({ viewer }) => {
  for (const agent of ['main', 'reviewer']) {
    await viewer.select(agent)
    await expect(viewer.panel.getByRole('link', { name: 'In the transcript' }).first()).toBeVisible()
    const lands = () => () => expect(target(viewer)).toBeInViewport()
    await followEach(viewer.panel.locator('a[href*="row="], a[href*="run="]'), lands, Infinity)
  }
  await followEach(viewer.section('Largest sources').getByRole('link').filter({ hasText: 'Read' }), async (link) => {
    const file = await link.locator('.target').getAttribute('title')
    return () => expect(target(viewer).locator('.target')).toHaveAttribute('title', file)
  })
  await viewer.select('main')
  await followEach(viewer.section('Agents it started').getByRole('link'), async (link) => {
    const name = await link.locator('.name').textContent()
    return () => expect(openAgent(viewer)).toHaveText(name)
  })
})

test('a source of the profile and a case of advice open their row', async ({ page, viewer }) => {
  await viewer.tab('Profile')
  const source = viewer.rows('Sources').filter({ hasText: 'Read' }).first()
  const file = await source.locator('.target').getAttribute('title')
  await source.click()
  const calls = viewer.table('Sources').locator('[aria-level="2"]')
  await followEach(calls, () => () => expect(target(viewer).locator('.target')).toHaveAttribute('title', file))

  await viewer.library()
  const advice = viewer.section('What to change')
  const openers = advice.getByRole('button', { name: /^evidence/ })
  await expect(openers.first()).toBeVisible()
  for (const opener of await openers.all()) await opener.click()
  const opensRow = async (link) => {
    const hasRow = (await link.getAttribute('href')).includes('row=')
    return () => expect(hasRow ? target(viewer) : viewer.section('Prompt cache')).toBeVisible()
  }
  await followEach(advice.locator('li li:first-child a[href*="agent="]'), opensRow)
  await expect(page.getByText('is not in this transcript')).toBeHidden()
})

test('the library’s bars, cells and rows lead to the sessions that they count', async ({ page, viewer }) => {
  await viewer.library()
  await viewer.tab('Skills')
  await followEach(page.locator('.matrix td a'), async (link) => {
    const [, count] = (await link.getAttribute('title')).match(/(\d+) sessions?$/)
    return () => expect(viewer.title).toHaveText(new RegExp(`^${count} (of|sessions)`))
  })
  await viewer.tab('Agent types')
  await followEach(viewer.rows('Agent types').locator('.name'), async (name) => {
    const count = await cell(name.locator('../..'), 1).textContent()
    return () => expect(viewer.title).toHaveText(new RegExp(`^${count} (of|sessions)`))
  })
  await followEach(page.locator('.days-bars button'), () => async () => {
    await expect(viewer.title).toHaveText(/^[1-9]\d* of/)
  })
  await viewer.searchAll('EADDRINUSE')
  const hits = viewer.rows('Found').filter({ has: page.locator('mark') })
  await followEach(hits, () => () => expect(target(viewer)).toContainText('EADDRINUSE'), 2)
})

test('a vote opens the row that cast it', async ({ page, viewer }) => {
  await viewer.library()
  await page.getByRole('combobox', { name: 'Program' }).selectOption('MassGen')
  await viewer.rows('Sessions').last().click()
  await viewer.tab('Votes')
  await followEach(viewer.rows('Votes'), async (row) => {
    const [voter, reason] = [await cell(row, 2).locator('.name').textContent(), await cell(row, 4).textContent()]
    return async () => {
      await expect(openAgent(viewer)).toHaveText(voter)
      await expect(target(viewer)).toContainText(reason.slice(0, 30))
    }
  })
})

test('an address whose row is not there says so', async ({ page, viewer }) => {
  await viewer.read('main')
  await page.goto(`${page.url()}&row=nowhere`)
  await expect(viewer.panel).toContainText('The row that was asked for is not in this transcript')
})

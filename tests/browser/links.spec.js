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
      expect(expected, `evidence is listed for “${text}”`).toBeDefined()
      await expect(target(viewer), text).toContainText(expected)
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
    const title = await link.locator('.place-session').getAttribute('title')
    return async () => {
      await expect(viewer.title).toHaveText(title)
      await expect(hasRow ? target(viewer) : viewer.section('Prompt cache')).toBeVisible()
    }
  }
  await followEach(advice.locator('li li:first-child a[href*="agent="]'), opensRow, Infinity)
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

test('a marker of the timeline or of the context chart opens its row', async ({ viewer }) => {
  const markers = { compaction: 'The context ran out here', rebuild: 'Cache rebuilt' }
  for (const [kind, text] of Object.entries(markers)) {
    const lands = () => () => expect(target(viewer)).toContainText(text)
    await followEach(viewer.agent('reviewer').locator(`.mark-${kind}`), lands, 1)
    await viewer.select('reviewer')
    await followEach(viewer.panel.locator(`.context-chart .mark-${kind}`), lands, 1)
    await viewer.page.goBack()
  }
})

test('a share of the cost, a dispatch and a parent lead to the agent that they name', async ({ viewer }) => {
  const named = async (link) => {
    const name = (await link.textContent()).trim()
    return () => expect(openAgent(viewer)).toHaveText(name)
  }
  await viewer.button('agent').click()
  await followEach(viewer.section('Where the money went').getByRole('link'), named)
  await viewer.select('Explore')
  await followEach(viewer.panel.getByRole('link', { name: /^(main|planner)$/ }), named, 2)
  await viewer.panel.getByRole('link', { name: 'Go to its dispatch' }).click()
  await expect(openAgent(viewer)).toHaveText('planner')
  await target(viewer).getByRole('link', { name: 'Explore #1' }).click()
  await expect(openAgent(viewer)).toHaveText('Explore #1')
})

test('a repeated failure, a slow program and a slow call open such a call', async ({ viewer }) => {
  await viewer.library()
  await viewer.tab('Profile')
  for (const table of ['Failures that repeat', 'Slowest programs', 'Slowest calls']) {
    const shows = async (link) => {
      const text = (await link.locator('.clip').last().textContent()).split('…')[0]
      return () => expect(target(viewer)).toContainText(text)
    }
    await followEach(viewer.section(table).getByRole('link'), shows, 2)
  }
})

test('a bar or a row of Spend, and a window of Limits, lead to the cost that they show', async ({ page, viewer }) => {
  const costIn = (text) => text.match(/\$[\d.]+/)[0]
  const totals = (text) => () => expect(viewer.stat('Cost')).toContainText(costIn(text))
  const profiles = (text) => () => expect(page.getByRole('navigation', { name: 'Zoom' })).toContainText(costIn(text))
  await viewer.library()
  await viewer.tab('Spend')
  const bars = page.getByRole('tabpanel').getByRole('button', { name: /: .*\$/ })
  // For a moment after Back, the tab still has the figures of the filter that was left.
  const isWhole = () => expect(bars.nth(1)).toBeVisible()
  await followEach(bars, async (bar) => totals(await bar.getAttribute('aria-label')), 2)
  await isWhole()
  await followEach(viewer.rows('Spend'), async (row) => totals(await row.textContent()), 2)
  await isWhole()
  const rowOf = (link) => link.locator('../..').textContent()
  await followEach(viewer.rows('Spend').getByRole('link'), async (link) => profiles(await rowOf(link)), 2)

  await isWhole()
  await viewer.tab('Limits')
  const windows = page.getByRole('list', { name: 'Windows' })
  const cost = await windows.getByRole('button', { expanded: true }).textContent()
  await followEach(windows.getByRole('link', { name: 'Its sessions' }), () => totals(cost))
  await followEach(windows.getByRole('link', { name: 'Profile of this window' }), () => profiles(cost))
  await followEach(windows.locator('.finding'), async (link) => {
    const title = await link.locator('.name').getAttribute('title')
    return () => expect(viewer.title).toHaveText(title)
  })
})

test('a fill or a peak opens an agent that reached it', async ({ viewer }) => {
  const peaks = async (link) => {
    const figure = (await link.textContent()).replace('~', '')
    return () => expect(viewer.section('Context')).toContainText(new RegExp(`peak (\\S+ \\()?${figure}`))
  }
  await viewer.library()
  await followEach(viewer.stat('Fullest agent').getByRole('link'), peaks)
  await followEach(viewer.rows('Sessions').getByRole('link'), peaks, 2)
  await viewer.tab('Agent types')
  await followEach(viewer.rows('Agent types').getByRole('link'), peaks, 2)
})

test('a project, a note, a side of Compare and a search lead to their sessions', async ({ page, viewer }) => {
  await followEach(page.getByRole('navigation', { name: 'Place' }).getByRole('link').last(), async (link) => {
    const project = await link.textContent()
    return () => expect(viewer.table('Sessions').locator('.group .name')).toHaveText([project])
  })
  await viewer.library()
  await page.getByTitle('What was read').click()
  const note = viewer.dialog.getByRole('link').first()
  const title = await note.textContent()
  await note.click()
  await expect(viewer.title).toHaveText(title)

  await viewer.library()
  await viewer.tab('Compare')
  await followEach(page.locator('.compare-pick').getByRole('link'), async (link) => {
    const picked = await link.locator('..').locator('option:checked').textContent()
    return () => expect(viewer.title).toHaveText(picked.split(' · ').at(-1))
  })
  await viewer.tab('Sessions')
  await page.getByLabel('Filter sessions').fill('EADDRINUSE')
  await page.getByRole('link', { name: 'Search the transcripts' }).click()
  await followEach(viewer.table('Found').locator('.group'), async (row) => {
    const title = await row.locator('.name').getAttribute('title')
    return async () => {
      await expect(viewer.title).toHaveText(title)
      await expect(viewer.rows('Found').first()).toContainText('EADDRINUSE')
    }
  })
})

test('a vote opens the row that cast it', async ({ page, viewer }) => {
  await viewer.library()
  await page.getByRole('combobox', { name: 'Program' }).selectOption('MassGen')
  await viewer.rows('Sessions').last().click()
  await followEach(page.getByRole('link', { name: / won$/ }), async (link) => {
    const winner = (await link.textContent()).replace(' won', '')
    return () => expect(openAgent(viewer)).toHaveText(winner)
  })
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

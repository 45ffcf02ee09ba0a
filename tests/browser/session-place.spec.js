/** A session keeps the user's place, and each link shows what it promised. */

import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const lines = (count, text) => Array.from({ length: count }, (_, at) => `${text} ${at}`).join('\n')
const target = (viewer) => viewer.transcript.locator('[aria-current]')
const heading = (viewer) => viewer.panel.getByRole('heading').first()

function steps(agent, count, word = 'step') {
  for (let step = 0; step < count; step++) agent.tool('Bash', { command: `${word} ${step}` }, { grow: 10 })
  return agent
}

/** A builder fails in the middle of a long transcript. */
function failing() {
  const main = session().prompt('Go').skill('tax')
  const builder = steps(main.dispatch('builder'), 150).skill('style')
  steps(builder.tool('Bash', { command: 'make' }, { error: 'No rule' }), 150, 'later').fail('API Error: 529 Overloaded')
  return main.say('Done.')
}

async function wheel({ page, viewer }, pixels) {
  const top = () => viewer.transcript.evaluate((area) => area.scrollTop)
  const before = await top()
  await viewer.transcript.hover()
  await page.mouse.wheel(0, pixels)
  await expect.poll(async () => Math.abs((await top()) - before)).toBeGreaterThan(Math.abs(pixels) * 0.9)
}

/** The text of the first row in view, and where it is. */
function topRow(viewer) {
  return viewer.transcript.evaluate((area) => {
    const edge = area.getBoundingClientRect().top
    const row = [...area.querySelectorAll('.row')].find((one) => one.getBoundingClientRect().bottom > edge + 1)
    return `${row?.textContent} at ${Math.round(row?.getBoundingClientRect().top - edge)}`
  })
}

async function search(page, text) {
  await page.getByRole('searchbox').fill(text)
  await page.keyboard.press('Enter')
}

test('sort, grouping and "Only failed" outlast Back and a reload', async ({ page, viewer }) => {
  const main = failing()
  await viewer.open(main)
  await viewer.button('model').click()
  await viewer.button('Cost').click()
  await viewer.tab('Tools')
  await viewer.switch('Only failed').click()
  const expectKept = async () => {
    await expect(viewer.switch('Only failed')).toBeChecked()
    await expect(viewer.rows('Tool calls')).toHaveCount(2)
    await expect(viewer.button('model')).toHaveAttribute('aria-pressed', 'true')
  }
  await viewer.library()
  await page.goBack()
  await expectKept()
  await page.reload()
  await viewer.open(main)
  await expectKept()
  await page.goBack()
  await expect(page.getByRole('columnheader', { name: 'Cost' })).toHaveAttribute('aria-sort', 'descending')
})

test("a transcript's scroll and filter outlast Back and a reload", async ({ page, viewer }) => {
  const main = failing()
  await viewer.open(main)
  await viewer.section('Findings').getByRole('link').first().click()
  await expect(target(viewer)).toBeInViewport()
  await viewer.button('tools').click()
  await wheel({ page, viewer }, -2000)
  const left = await topRow(viewer)
  expect(left).toContain('later')

  await viewer.select('main')
  await viewer.button('all').click()
  await page.goBack()
  await expect(viewer.button('tools')).toHaveAttribute('aria-pressed', 'true')
  await expect.poll(() => topRow(viewer)).toBe(left)
  await page.reload()
  await viewer.open(main)
  await expect(viewer.button('tools')).toHaveAttribute('aria-pressed', 'true')
  await expect.poll(() => topRow(viewer)).toBe(left)
})

test('the last scroll event of a transcript that was left does not move the next one', async ({ page, viewer }) => {
  const [first, second] = [0, 1].map(() => steps(session().prompt('Go'), 150).apiError())
  await viewer.open(first, second)
  const addresses = []
  for (const { sessionId } of [first, second]) {
    await page.goto(`${page.url().split('#')[0]}#session=${sessionId}`)
    await viewer.section('Findings').getByRole('link').first().click()
    await expect(target(viewer)).toBeInViewport()
    addresses.push(new URL(page.url()).hash)
  }
  // A browser sends it with the next frame, also to an area that is gone by then.
  await viewer.transcript.evaluate(async (area, hash) => {
    location.hash = hash
    while (area.isConnected) await new Promise(requestAnimationFrame)
    area.dispatchEvent(new Event('scroll'))
  }, addresses[0])
  await expect(target(viewer)).toBeInViewport()
})

test('a hit opens with its word in view, however far down its row that is', async ({ page, viewer }) => {
  const result = `${lines(2000, 'mug')}\none teapot\n${lines(2000, 'jug')}`
  await viewer.open(steps(steps(session().prompt('Go'), 50).tool('Read', { file_path: 'stock.csv' }, { result }), 50))
  await search(page, 'teapot')
  await viewer.rows('Found').click()
  const isWordInView = () =>
    viewer.transcript.evaluate((area) => {
      const word = [...(CSS.highlights.get('found') ?? [])][0]?.getBoundingClientRect()
      const view = area.getBoundingClientRect()
      return word !== undefined && word.top > view.top && word.bottom < view.bottom
    })
  await expect.poll(isWordInView).toBe(true)
  await expect(target(viewer).getByText('stock.csv').first()).toBeInViewport()
})

test('a failed call opens with its error in view, behind a long input and a long output', async ({ viewer }) => {
  const input = { command: lines(300, 'echo'), description: lines(300, 'why') }
  const error = `${lines(3000, 'compiling')}\nerror: no such table`
  await viewer.open(steps(session().prompt('Go').tool('Bash', input, { error }), 50))
  await viewer.tab('Tools')
  await viewer.switch('Only failed').click()
  await viewer.rows('Tool calls').click()
  await expect(target(viewer).getByText('error: no such table')).toBeInViewport({ ratio: 1 })
})

test('a second click on a finding or a marker leads back to its row, and a tab does not', async ({ page, viewer }) => {
  await viewer.open(failing())
  for (const link of [
    viewer.section('Findings').getByRole('link').first(),
    viewer.agent('builder').locator('.mark-skill'),
  ]) {
    await link.click()
    await expect(target(viewer)).toBeInViewport()
    await wheel({ page, viewer }, -1500)
    await expect(target(viewer)).not.toBeInViewport()
    await link.click()
    await expect(target(viewer)).toBeInViewport()
  }
  await wheel({ page, viewer }, -1500)
  const left = await topRow(viewer)
  await viewer.tab('Tasks')
  await expect(page.getByText('No task list')).toBeVisible()
  expect(await topRow(viewer)).toBe(left)
})

test('a dispatch and its agent are linked run by run', async ({ viewer }) => {
  const main = session().prompt('Go')
  const reviewer = steps(main.dispatch('reviewer'), 80).finish()
  for (const message of ['Look again', 'Look a third time']) {
    steps(main, 40)
    steps(reviewer.resume(message), 80).finish()
  }
  await viewer.open(main)
  await viewer.select('reviewer')
  await viewer.section('Runs').getByRole('link', { name: 'Run 2' }).click()
  await expect(target(viewer)).toContainText('Look again')
  await viewer.panel.getByRole('link', { name: 'Go to the dispatch of run 2' }).click()
  await expect(heading(viewer)).toHaveText('main')
  await expect(target(viewer)).toContainText(/SendMessage.*Look again/)
  await target(viewer).getByRole('link', { name: 'reviewer' }).click()
  await expect(target(viewer)).toContainText(/Run 2 of 3.*Look again/)
  await expect(target(viewer)).toBeInViewport()
})

test('"failed to start" leads to the call that tried', async ({ viewer }) => {
  const input = { subagent_type: 'ghost', description: 'Haunt', prompt: 'Haunt.' }
  await viewer.open(steps(session().prompt('Go'), 80).tool('Agent', input, { error: "Agent type 'ghost' not found." }))
  await viewer.section('Findings').getByRole('link', { name: 'failed to start' }).click()
  await expect(heading(viewer)).toHaveText('main')
  await expect(target(viewer).getByText("Agent type 'ghost' not found.")).toBeInViewport()
})

test('Enter on a finding puts the focus on its row, Tab stays among the rows, and Esc goes back', async ({
  page,
  viewer,
}) => {
  await viewer.open(failing())
  const finding = viewer.section('Findings').getByRole('link').first()
  await finding.press('Enter')
  await expect(target(viewer).getByRole('button').first()).toBeFocused()
  for (let stop = 0; stop < 60; stop++) await page.keyboard.press('Shift+Tab')
  await expect(viewer.transcript.locator(':focus')).toContainText('later 90')
  await page.keyboard.press('Escape')
  await expect(finding).toBeFocused()
})

test('an agent stays selected when its file arrives, and hits keep up with the log', async ({ page, viewer }) => {
  const main = session().prompt('Find the teapot')
  const counter = main.dispatch('counter')
  await viewer.drop(viewer.writeFiles({ [main.path]: main.files()[main.path] }))
  await viewer.ready()
  await viewer.switch('Follow').click()
  await viewer.select('counter')
  await search(page, 'teapot')
  await expect(viewer.rows('Found')).toHaveCount(1)

  counter.say('One teapot so far.')
  viewer.write(main)
  await expect(viewer.rows('Found')).toHaveText([/main/, /counter/])
  await expect(heading(viewer)).toHaveText('counter')
  await expect(viewer.section('Result')).toContainText('One teapot so far.')
})

test('a saved report says that it has nothing to search', async ({ page, viewer }) => {
  await viewer.open(session().prompt('Find the teapot').say('Here.'))
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  const saved = await viewer.save('Report JSON')
  await viewer.button('Close').click()
  await search(page, 'teapot')
  await expect(viewer.rows('Found')).toHaveCount(1)
  await page.reload()
  await viewer.drop(saved)
  await expect(page.getByRole('tabpanel')).toContainText('There is nothing to search')
  await expect(page.getByText('No transcripts to search')).toBeVisible()
})

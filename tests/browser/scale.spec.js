/** However long a list, only what is in view is drawn. */

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const MOST_ELEMENTS = 2500

async function expectSmallPage(page) {
  expect(await page.evaluate(() => document.querySelectorAll('*').length)).toBeLessThan(MOST_ELEMENTS)
}

test('a session of 5,000 agents', async ({ page, viewer }) => {
  const main = session().prompt('Fan out')
  for (let index = 1; index <= 5000; index++) {
    main.dispatch('worker', { description: `Part ${index}`, links: ['result'] }).finish()
  }
  // The agents are known from main's file alone, which spares the test 5,000 more.
  await viewer.drop(viewer.writeFiles({ [main.path]: main.files()[main.path] }))
  await viewer.select('main')
  await expectSmallPage(page)
  await viewer.table('Agents').press('End')
  await expect(viewer.rows('Agents').last()).toContainText('Part 5000')
  await expect(viewer.panel).toContainText('Part 5000')
  await expectSmallPage(page)
})

test('a library of 10,000 sessions', async ({ page, viewer }) => {
  await viewer.open(session({ title: 'Model' }).prompt('Go').skill('style').say('Done.'))
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  // One saved report is far quicker to write and to drop than 10,000 files.
  const report = JSON.parse(readFileSync(await viewer.save('Report JSON'), 'utf8'))
  await viewer.button('Close').click()
  const [model] = report.sessions
  report.sessions = Array.from({ length: 10_000 }, (_, index) => ({
    ...model,
    id: `s${index}`,
    title: `Run ${index}.`,
  }))
  // A dropped file would be added to the logs that are open.
  await page.reload()
  await viewer.drop(join(viewer.writeFiles({ 'report.json': JSON.stringify(report) }, 'saved'), 'report.json'))
  await expect(viewer.title).toHaveText('10,000 sessions')
  await viewer.table('Sessions').press('End')
  await expect(viewer.rows('Sessions').last()).toHaveAttribute('aria-rowindex', '10002')
  await expectSmallPage(page)
  await viewer.tab('Compare')
  await expectSmallPage(page)
  await page.getByLabel('Filter sessions').fill('run 7777.')
  await expect(viewer.title).toHaveText('1 of 10,000 sessions')
})

test('a transcript of 100,000 rows', async ({ page, viewer }) => {
  const main = session()
  for (let index = 1; index <= 100_000; index++) main.prompt(`Message ${index}`)
  await viewer.open(main)
  await viewer.read('main')
  await expect(viewer.panel).toContainText('100,000 rows')
  await viewer.button('Go to the end').click()
  await expect(viewer.transcript.locator('.markdown').getByText('Message 100000')).toBeInViewport()
  await expectSmallPage(page)
})

test('an agent with 40,000 compactions and skill uses', async ({ page, viewer }) => {
  const main = session().prompt('Go')
  for (let index = 0; index < 40_000; index++) main.preload(`skill-${index}`).say('On.').compact()
  await viewer.open(main)
  await viewer.select('main')
  await expect(viewer.section('Skills')).toContainText('39,992 more')
  await expectSmallPage(page)
  // One marker for each pixel at most, however many fall on it.
  for (const kind of ['compaction', 'skill']) {
    const shapes = (await viewer.section('Context').getByRole('img').locator(`.mark-${kind}`).getAttribute('d')).split(
      'M',
    )
    expect(shapes.length).toBeGreaterThan(100)
    expect(shapes.length).toBeLessThan(page.viewportSize().width)
  }
})

import { appendFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

test('following picks up appends and new agents, and keeps the selection and the scroll position', async ({
  viewer,
}) => {
  const main = session().prompt('Go')
  const builder = main.dispatch('builder', { isBackground: true, model: 'claude-haiku-4-5' })
  for (let step = 0; step < 100; step++) builder.tool('Bash', { command: `step ${step}` }, { grow: 100 })
  await viewer.open(main)
  await viewer.switch('Follow').click()
  await viewer.read('builder')
  await expect(viewer.agent('builder').getByRole('img', { name: 'unfinished' })).toBeVisible()
  await expect(viewer.transcript.locator('.markdown')).toBeVisible()
  await viewer.transcript.evaluate((area) => area.scrollTo(0, 1000))
  const anchor = viewer.transcript.getByText('step 40', { exact: true })
  const before = await anchor.boundingBox()

  builder.skill('tax').tool('Read', { file_path: 'all.json' }, { grow: 170_000 })
  main.dispatch('tester').finish()
  viewer.write(main)
  await expect(viewer.agent('tester')).toBeVisible()
  await expect(viewer.agent('builder').getByRole('img', { name: 'running' })).toBeVisible()
  await expect(viewer.section('Findings')).toContainText('builder reached 90%')
  await expect(viewer.panel).toContainText(/10[34] rows/)
  await expect(viewer.agent('builder')).toHaveAttribute('aria-selected', 'true')
  expect(await anchor.boundingBox()).toEqual(before)

  await viewer.button('Go to the end').click()
  await expect(viewer.transcript.getByText('all.json')).toBeInViewport()
  for (let step = 0; step < 30; step++) builder.tool('Bash', { command: `more ${step}` }, { grow: 10 })
  builder.finish('All built.')
  viewer.write(main)
  await expect(viewer.transcript.getByText('All built.')).toBeInViewport()
  await expect(viewer.agent('builder').getByRole('img', { name: 'completed' })).toBeVisible()
})

test('following finds a new session', async ({ viewer }) => {
  const start = (title) => session({ title }).prompt('Go').say('Done.')
  await viewer.open(start('One'), start('Two'))
  await viewer.switch('Follow').click()
  viewer.write(start('Three'))
  await expect(viewer.title).toHaveText('3 sessions')
})

test('logs from the folder input say why they cannot be followed', async ({ page, viewer }) => {
  await page.locator('#folder-input').setInputFiles(viewer.write(session().prompt('Go')))
  await viewer.switch('Follow').click()
  await expect(page.getByRole('alert')).toContainText('Drop the folder itself')
  await expect(viewer.switch('Follow')).not.toBeChecked()
})

test('an empty folder can be followed until logs appear in it', async ({ viewer }) => {
  const folder = join(viewer.scratch, 'projects')
  mkdirSync(folder)
  await viewer.drop(folder)
  await viewer.button('Follow this folder and wait for logs.').click()
  await expect(viewer.switch('Follow')).toBeChecked()
  viewer.write(session({ title: 'First' }).prompt('Go').say('Done.'))
  await expect(viewer.names('Sessions')).toContainText(['First'])
})

test('a log that is written without a pause is never called unreadable', async ({ page, viewer }) => {
  const main = session().prompt('Go').say('Begun.')
  await viewer.open(main)
  await viewer.switch('Follow').click()
  await page.evaluate(() => {
    window.complaints = 0
    const look = () => {
      if (document.getElementById('app').textContent.includes('could not be read')) window.complaints++
    }
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true, characterData: true })
  })
  const path = join(viewer.scratch, 'projects', main.path)
  for (const end = Date.now() + 4000; Date.now() < end; await setTimeout(1)) appendFileSync(path, '\n')
  const known = main.lines.length
  appendFileSync(path, main.tool('Read').files()[main.path].split('\n').slice(known).join('\n'))
  await expect(page.getByRole('tab', { name: 'Tools 1' })).toBeVisible()
  expect(await page.evaluate(() => window.complaints)).toBe(0)
})

test('a running agent stays so while Share is open, and after', async ({ viewer }) => {
  const main = session().prompt('Go')
  const builder = main.dispatch('builder', { isBackground: true }).tool('Read')
  await viewer.open(main)
  await viewer.switch('Follow').click()
  builder.tool('Bash')
  viewer.write(main)
  const running = viewer.agent('builder').locator('.icon-running')
  await expect(running).toBeVisible()
  await viewer.button('Share').click()
  await viewer.save('Report JSON')
  await expect(running).toBeVisible()
  await viewer.button('Close').click()
  await expect(running).toBeVisible()
})

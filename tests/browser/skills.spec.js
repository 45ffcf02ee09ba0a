import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const badges = (row) => row.locator('.skill .clip')

test('a session without agents shows main alone', async ({ page, viewer }) => {
  await viewer.open(session().prompt('Hello').say('Hi'))
  await expect(viewer.names('Agents')).toHaveText(['main'])
  await viewer.tab('Skills')
  await expect(page.getByText('No skill was used')).toBeVisible()
})

test('agents show no skill, one or several, each with how it was loaded', async ({ viewer }) => {
  const main = session().typed('plan')
  main.dispatch('idle').finish()
  main.dispatch('single').skill('tax').finish()
  main
    .dispatch('busy', { preloads: ['css'] })
    .skill('sql')
    .skill('gone', { error: 'Unknown skill' })
    .finish()
  await viewer.open(main)
  await expect(badges(viewer.agent('single'))).toHaveText(['tax'])
  await expect(badges(viewer.agent('idle'))).toHaveCount(0)
  await expect(badges(viewer.agent('busy'))).toHaveText(['css', 'sql', 'gone'])
  await expect(viewer.agent('busy').locator('.skill title')).toHaveText(['preloaded', 'invoked', 'invoked, failed'])
  await expect(viewer.agent('main').getByRole('img', { name: 'typed' })).toBeVisible()
})

test('the summary adds up main and its agents, and lists each use in time order', async ({ page, viewer }) => {
  const main = session({ skillsOffered: ['style', 'tax', 'spare'] }).prompt('Go')
  main.dispatch('reviewer').skill('style', { args: 'strict' }).finish()
  main.skill('style')
  main.dispatch('builder').skill('tax').skill('style').finish()
  await viewer.open(main)
  await viewer.tab('Skills')
  await expect(page.locator('.matrix tbody th')).toHaveText(['style', 'tax'])
  await expect(page.locator('.matrix tbody td:nth-child(2)')).toHaveText(['3', '1'])
  await expect(viewer.section('On offer, never used').getByRole('listitem')).toHaveText(['spare'])
  const uses = viewer.rows('Skill uses')
  await expect(uses).toHaveText([
    /style.*via reviewer.*strict/,
    /style(?!.*via)/,
    /tax.*via builder/,
    /style.*via builder/,
  ])

  await uses.nth(2).click()
  await expect(viewer.panel.getByRole('heading').first()).toHaveText('builder')
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('tax')
})

test('repeated progress records give one agent and one use', async ({ viewer }) => {
  const main = session().prompt('Go')
  const agent = main
    .dispatch('reviewer', { links: ['progress'] })
    .skill('style')
    .tool('Read')
  main.line(main.lines.at(-1)).line(main.lines.at(-3))
  agent.finish()
  await viewer.open(main)
  await expect(viewer.names('Agents')).toHaveText(['main', 'reviewer'])
  await viewer.tab('Skills')
  await expect(viewer.rows('Skill uses')).toHaveText([/style.*via reviewer/])
})

test('an agent without an id, or with a missing or empty file, still has its row', async ({ viewer }) => {
  const main = session().prompt('Go')
  const nameless = main.dispatch('nameless', { links: [] }).finish()
  const missing = main
    .dispatch('missing', { links: ['result'] })
    .skill('style')
    .finish()
  const empty = main.dispatch('empty').skill('style').finish()
  const files = { ...main.files(), [empty.path]: '' }
  delete files[nameless.path]
  delete files[missing.path]
  await viewer.drop(viewer.writeFiles(files))
  await expect(viewer.names('Agents')).toHaveText(['main', 'nameless', 'missing', 'empty'])
  await expect(viewer.agent('missing').getByTitle('There is no transcript to tell from')).toBeVisible()
  await viewer.read('missing')
  await expect(viewer.panel).toContainText('No transcript')
})

test('a partly corrupt file keeps its other lines, and the page names the bad one', async ({ page, viewer }) => {
  const main = session().prompt('Go')
  const agent = main.dispatch('reviewer').skill('before').line('{"type":"assistant","message":{{{')
  const badLine = agent.lines.length
  agent.skill('after').finish()
  await viewer.open(main)
  await expect(badges(viewer.agent('reviewer'))).toHaveText(['before', 'after'])
  await page.getByRole('note').getByRole('button').click()
  await expect(viewer.dialog).toContainText(`projects/${agent.path} · line ${badLine}`)
  await expect(viewer.dialog).toContainText('totals may be too low')
})

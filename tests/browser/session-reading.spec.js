/** A session says who is who, and cuts nothing that matters. */

import { session } from '../../www/demo/transcript.js'
import { cutAmong, expect, test } from './viewer.js'

const SKILLS = ['test-driven-development', 'domain-modelling', 'debugging-protocol']

test('agents of one type are numbered, and a named one shows its type', async ({ page, viewer }) => {
  const main = session().prompt('Go')
  main.dispatch('builder', { description: 'Prices' }).skill('tax').finish('One teapot.')
  main.dispatch('builder', { description: 'Checkout' }).skill('tax').say('Two teapots.').fail()
  main.dispatch('general-purpose', { name: 'alice' }).fail()
  await viewer.open(main)
  await expect(viewer.agent('alice')).toContainText('general-purpose')
  await expect(viewer.agent('builder').locator('.ordinal')).toHaveText(['#1', '#2'])
  await expect(viewer.section('Findings')).toContainText('builder #2 (Checkout) failed')
  await expect(viewer.section('Findings')).toContainText('alice (general-purpose) failed')
  await viewer.tab('Skills')
  await expect(viewer.rows('Skill uses')).toHaveText([/via builder #1, Prices/, /via builder #2, Checkout/])
  await page.getByRole('searchbox').fill('teapots')
  await page.keyboard.press('Enter')
  await expect(viewer.rows('Found')).toContainText('builder #2 Checkout')
})

for (const width of [1280, 390]) {
  test(`at ${width} px an agent shows its skills whole, its runs and its whole cost`, async ({ page, viewer }) => {
    await page.setViewportSize({ width, height: 900 })
    const main = session().prompt('Go')
    const agent = main.dispatch('domain-architect', { preloads: SKILLS, model: 'claude-opus-4-1' })
    for (let step = 0; step < 50; step++) agent.say('More.', { output: 30_000 })
    agent.finish().resume('Again').finish()
    await viewer.open(main)
    const row = viewer.agent('domain-architect')
    // On a phone the last does not fit whole, so it is counted.
    await expect(row.locator('.skill .clip')).toHaveText(width === 390 ? SKILLS.slice(0, 2) : SKILLS)
    if (width === 390) await expect(row).toContainText('+1')
    for (const badge of await row.locator('.skill').all()) await expect(badge).toBeInViewport({ ratio: 1 })
    await expect(row.getByTitle('2 runs')).toBeInViewport({ ratio: 1 })
    await expect(row.getByText(/^\$11\d\.\d\d$/).first()).toBeInViewport({ ratio: 1 })
    if (width === 1280) expect(await cutAmong(row.locator('.skill .clip, .name'))).toEqual([])
  })
}

test('the header gives the id and a resume command to copy, but not while text is hidden', async ({ page, viewer }) => {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  const main = session().prompt('Go').say('Done.')
  await viewer.open(main)
  const copied = () => page.evaluate(() => navigator.clipboard.readText())
  await viewer.button(main.sessionId).click()
  await expect.poll(copied).toBe(main.sessionId)
  await viewer.button('Resume').click()
  await expect.poll(copied).toBe(`cd /home/dev/shop && claude --resume ${main.sessionId}`)
  await viewer.switch('Hide text').click()
  await expect(page.locator('.facts button')).toHaveCount(0)
})

test('an id that is not one plain word gets no resume command', async ({ viewer }) => {
  await viewer.open(session({ id: 'copy (2); of it' }).prompt('Go').say('Done.'))
  await expect(viewer.button('copy (2); of it')).toBeVisible()
  await expect(viewer.button('Resume')).toBeHidden()
})

test('a compaction row gives its sizes', async ({ viewer }) => {
  await viewer.open(session().prompt('Go').say('Full.', { grow: 167_000 }).compact({ postTokens: 9000 }).say('On.'))
  await viewer.read('main')
  await expect(viewer.transcript).toContainText('Automatic, from 167k to 9k tokens')
})

test('where only one size of a compaction is logged, its row gives that of the next request', async ({ viewer }) => {
  const main = session().prompt('Go').say('Full.', { grow: 167_000 }).compact().say('On.', { grow: 22_000 })
  const text = main.files()[main.path].replace(/"postTokens":\d+,/, '')
  await viewer.drop(viewer.writeFiles({ [main.path]: text }))
  await viewer.read('main')
  await expect(viewer.transcript).toContainText('Automatic, from 167k tokens; the next request had 31k')
})

test('a long error leaves room for what the call worked on', async ({ page, viewer }) => {
  await page.setViewportSize({ width: 1280, height: 900 })
  const error = 'String to replace not found in file. '.repeat(9)
  await viewer.open(session().prompt('Go').tool('Edit', { file_path: '/home/dev/shop/src/cart.ts' }, { error }))
  await viewer.tab('Tools')
  await expect(viewer.rows('Tool calls')).toContainText('src/cart.ts→ String to replace')
  expect(await cutAmong(viewer.rows('Tool calls').locator('.target .clip'))).toEqual([])
})

test("a long path is shown from the project, and keeps its file's name", async ({ page, viewer }) => {
  await page.setViewportSize({ width: 700, height: 900 })
  const inside = `${'packages/checkout/'.repeat(9)}gift-note.ts`
  await viewer.open(
    session()
      .prompt('Go')
      .tool('Read', { file_path: `/home/dev/shop/${inside}` }),
  )
  await viewer.tab('Tools')
  const path = viewer.rows('Tool calls').locator('.target')
  await expect(path).toHaveText(inside)
  expect(await cutAmong(path.locator('.clip'))).toEqual([inside.replace('/gift-note.ts', '')])
})

test('a skill shows under its full name, as one use though a resume loads it again, and one from a hook too', async ({
  viewer,
}) => {
  const main = session({ skillsOffered: ['shop:style', 'house-rules'] })
  main.hook('SessionStart', '---\nname: house-rules\ndescription: Use first\n---\n\nBe kind.').prompt('Go')
  const reviewer = main.dispatch('reviewer', { preloads: ['style'] }).finish()
  reviewer.resume('Again').preload('style').finish()
  await viewer.open(main)
  await expect(viewer.agent('main').getByRole('img', { name: 'injected' })).toBeVisible()
  await expect(viewer.agent('reviewer').locator('.skill')).toHaveText(/shop:style$/)
  await viewer.select('reviewer')
  await expect(viewer.panel).toContainText('+1 reload')
})

test('a vote has its turn, and a star only if it was for the winner of that turn', async ({ viewer }) => {
  const turn = (number, winner) => {
    const events = [
      ['agent_a', 'vote', { target_id: 'agent_a' }],
      ['agent_b', 'vote', { target_id: 'agent_b' }],
      ['agent_c', 'vote', { target_id: winner }],
      [winner, 'winner_selected', {}],
    ].map(([agent_id, event_type, data], second) => {
      const timestamp = `2026-12-16T14:0${number}:0${second}`
      return `${JSON.stringify({ timestamp, event_type, agent_id, round_number: 0, data })}\n`
    })
    return { [`massgen_logs/log_20261216_140000_000100/turn_${number}/attempt_1/events.jsonl`]: events.join('') }
  }
  await viewer.drop(viewer.writeFiles({ ...turn(1, 'agent_a'), ...turn(2, 'agent_b') }, '.massgen'))
  await viewer.tab('Votes')
  const votes = viewer.rows('Votes')
  await expect(votes.locator('.number')).toHaveText(['1', '1', '1', '2', '2', '2'])
  const stars = await votes.evaluateAll((rows) => rows.map((row) => row.querySelector('.icon-winner') !== null))
  expect(stars).toEqual([true, false, true, false, true, true])
  await viewer.tab('Agents')
  await viewer.read('main')
  await expect(viewer.transcript).toContainText('agent_b won.')
  await expect(viewer.transcript).toContainText('agent_c votes for agent_a', { useInnerText: true })
})

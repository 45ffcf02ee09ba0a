import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js'
import { session } from '../../www/demo/transcript.js'
import { expect, PAGE, test } from './viewer.js'

const SECRET = 'hunter2'

/** The secret is in every field that holds text. */
function secretive(title = `Use ${SECRET}`) {
  const main = session({ title, cwd: `/home/${SECRET}`, branch: SECRET })
    .prompt(SECRET)
    .todos({ [SECRET]: 'pending' })
  const agent = main.dispatch('reviewer', { name: SECRET, description: SECRET, prompt: SECRET })
  agent.skill('style', { args: SECRET }).tool('Bash', { command: SECRET }, { error: SECRET })
  agent.line(`{broken ${SECRET}`).fail(`API Error: ${SECRET}`)
  return main.say(SECRET)
}

const read = (path) => readFileSync(path, 'utf8')

test('a shared page holds no text, opens from disk, and can be shared again', async ({ page, viewer }) => {
  await viewer.open(secretive())
  const cost = await viewer.stat('Cost').textContent()
  await viewer.button('Share').click()
  const path = await viewer.save('Save as a page')
  const shared = read(path)
  expect(shared).not.toContain(SECRET)

  await page.goto(pathToFileURL(path).href)
  await expect(viewer.stat('Cost')).toHaveText(cost)
  await expect(viewer.agent('reviewer').locator('.skill .clip')).toHaveText(['style'])
  await viewer.section('Findings').getByRole('link').first().click()
  await expect(viewer.panel.getByRole('tab')).toHaveText(['Overview'])
  await viewer.button('Share').click()
  const withoutReport = (html) => html.replace(/(id="sidetrace-report">)\{.*?(<\/script>)/s, '$1$2')
  const again = read(await viewer.save('Save as a page'))
  expect(withoutReport(again) === withoutReport(shared)).toBe(true)
})

test('a shared page starts from the prices of its sender, and names no other model', async ({ page, viewer }) => {
  const prices = { 'claude-opus-4-6': { input: 900, output: 900 }, 'acme-secret-model': { input: 1, output: 1 } }
  await page.evaluate(
    (settings) => localStorage.setItem('sidetrace.preferences', JSON.stringify({ version: 1, settings })),
    { prices },
  )
  await page.reload()
  await viewer.open(secretive())
  const cost = await viewer.stat('Cost').textContent()
  expect(cost).toMatch(/\$\d\d/)
  await viewer.button('Share').click()
  const path = await viewer.save('Save as a page')
  expect(read(path)).not.toContain('acme-secret')
  await page.goto(pathToFileURL(path).href)
  await expect(viewer.stat('Cost')).toHaveText(cost)
})

test('text is included only after a warning and a preview, and stays text', async ({ page, viewer }) => {
  const title = '</script><script>window.hacked=1</script><!--'
  await viewer.open(secretive(title))
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  await expect(viewer.dialog.getByRole('note')).toContainText('passwords')
  await expect(viewer.section('Text that will be included')).toContainText(`/home/${SECRET}`)
  await page.goto(pathToFileURL(await viewer.save('Save as a page')).href)
  await expect(viewer.title).toHaveText(title)
  expect(await page.evaluate(() => window.hacked)).toBeUndefined()
})

test('the privacy switch hides the text on every screen', async ({ page, viewer }) => {
  await viewer.open(secretive())
  await viewer.read(SECRET)
  await viewer.switch('Hide text').click()
  await expect(viewer.panel.getByRole('heading').first()).toHaveText('reviewer')
  const expectNoSecret = async () => expect(await page.locator('#app').innerHTML()).not.toContain(SECRET)
  for (const tab of ['Agents', 'Skills', 'Tools', 'Tasks']) {
    await viewer.tab(tab)
    await expectNoSecret()
  }
  await expect(page.getByRole('searchbox')).toBeHidden()
  await expect(page).not.toHaveTitle(new RegExp(SECRET))
  await viewer.library()
  await page.getByTitle('What was read').click()
  await expect(viewer.dialog.getByRole('listitem')).toHaveCount(1)
  await expectNoSecret()
  await viewer.button('Close').click()
  await viewer.switch('Hide text').click()
  await expect(viewer.names('Sessions')).toHaveText([SECRET, `Use ${SECRET}`])
})

test('hiding text keeps the filters and totals, on every history entry', async ({ page, viewer }) => {
  await viewer.open(
    secretive(),
    secretive(),
    session({ title: 'Other', cwd: '/home/dev/other' }).prompt('Go').say('Hi'),
  )
  await page.getByLabel('Filter sessions').fill(SECRET)
  await page.getByRole('combobox', { name: 'Project' }).selectOption(SECRET)
  await expect(viewer.title).toHaveText('2 of 3 sessions')
  const cost = await viewer.stat('Cost').textContent()
  await viewer.rows('Sessions').last().click()
  await page.getByRole('searchbox').fill(SECRET)
  await page.keyboard.press('Enter')
  await viewer.switch('Hide text').click()
  const expectNoSecret = async () => {
    await expect(page).not.toHaveURL(new RegExp(SECRET))
    const fields = await page.$$eval('input, select', (all) => all.map(({ value }) => value))
    expect(`${await page.locator('#app').innerHTML()} ${fields}`).not.toContain(SECRET)
  }
  for (let step = 0; step < 3; step++) {
    await expectNoSecret()
    await page.goBack()
  }
  await expectNoSecret()
  await expect(viewer.title).toHaveText('2 of 3 sessions')
  await expect(viewer.stat('Cost')).toHaveText(cost)
  await viewer.button('Share').click()
  expect(JSON.parse(read(await viewer.save('Report JSON'))).sessions).toHaveLength(2)

  await page.reload()
  await viewer.drop(join(viewer.scratch, 'projects'))
  await viewer.ready()
  await expectNoSecret()
  await viewer.switch('Hide text').click()
  await expect(page.getByLabel('Filter sessions')).toHaveValue(SECRET)
  await expect(page).toHaveURL(new RegExp(`text=${SECRET}`))
})

test('a name that holds a path or an account is hidden too, and still filters', async ({ page, viewer }) => {
  const model = `arn:aws:bedrock:us-east-1:123456789012:${SECRET}`
  const main = session({ model }).prompt('Go').skill(`/home/${SECRET}/skill`).tool(`mcp__/home/${SECRET}`)
  main.dispatch(`/home/${SECRET}/agent.md`).finish()
  await viewer.open(main, session().prompt('Go').say('Hi'))
  await viewer.switch('Hide text').click()
  const expectNoSecret = async () => expect(await page.locator('#app').innerHTML()).not.toContain(SECRET)
  for (const tab of ['Sessions', 'Profile', 'Agent types', 'Compare', 'Skills']) {
    await viewer.tab(tab)
    await expectNoSecret()
  }
  await page.locator('.matrix tbody th a').click()
  await expect(viewer.title).toHaveText('1 of 2 sessions')
  await viewer.button('Settings').click()
  await expect(viewer.dialog).toContainText('leaves out 1 model')
  await expectNoSecret()
})

test('what is saved while following is what was reviewed', async ({ page, viewer }) => {
  const main = session({ title: 'Live' }).prompt('Go').say('First.')
  await viewer.open(main)
  await viewer.switch('Follow').click()
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  const review = viewer.section('Text that will be included')
  await expect(review).toContainText('First.')
  viewer.write(main.tool('Bash', { command: SECRET }))
  // Several polls would have passed.
  await page.waitForTimeout(2000)
  expect(read(await viewer.save('Report JSON'))).not.toContain(SECRET)

  await viewer.button('Close').click()
  await expect(page.getByRole('tab', { name: 'Tools 1' })).toBeVisible()
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  await page.getByLabel('Find in this text').fill(SECRET)
  await expect(review.getByRole('definition')).toContainText([SECRET])
  expect(read(await viewer.save('Report JSON'))).toContain(SECRET)
})

test('Share waits for logs that are being read, and then covers them', async ({ page, viewer }) => {
  await viewer.open(secretive(), secretive())
  await page.evaluate(() => {
    const held = new Promise((resolve) => Object.assign(window, { letGo: resolve }))
    const entryOf = DataTransferItem.prototype.webkitGetAsEntry
    DataTransferItem.prototype.webkitGetAsEntry = function () {
      const entry = entryOf.call(this)
      const reader = entry.createReader()
      entry.createReader = () => ({ readEntries: (...args) => held.then(() => reader.readEntries(...args)) })
      return entry
    }
  })
  await viewer.add(viewer.writeFiles(secretive().files(), 'more'))
  await viewer.button('Share').click()
  await expect(viewer.button('Save as a page')).toBeDisabled()
  await page.evaluate(() => window.letGo())
  await expect(viewer.dialog).toContainText('3 sessions')
  expect(JSON.parse(read(await viewer.save('Report JSON'))).sessions).toHaveLength(3)
})

test('a saved report can be repriced, and says why it cannot be followed or searched', async ({ page, viewer }) => {
  await viewer.open(secretive(), secretive())
  await viewer.button('Share').click()
  await page.getByLabel('Include text').check()
  const report = await viewer.save('Report JSON')
  await page.reload()
  await viewer.drop(report)
  await viewer.switch('Follow').click()
  await expect(page.getByRole('alert')).toContainText('A saved report does not change')
  await expect(viewer.switch('Follow')).not.toBeChecked()
  await viewer.searchAll(SECRET)
  await expect(page.getByRole('tabpanel')).toContainText('A saved report holds no transcripts')
  await viewer.button('Settings').click()
  await viewer.dialog.getByLabel('Input').first().fill('5000')
  await viewer.button('Save').click()
  await expect(viewer.stat('Cost')).toContainText(/\$\d{2,}/)
})

test('each export is saved, and a report or a shared page can be dropped back', async ({ viewer }) => {
  await viewer.open(secretive())
  await viewer.button('Share').click()
  expect(read(await viewer.save('Agents CSV'))).toContain('reviewer')
  expect(read(await viewer.save('Skill uses CSV'))).toContain('style')
  expect(JSON.parse(read(await viewer.save('Trace for Perfetto'))).traceEvents.length).toBeGreaterThan(1)
  const otlp = read(await viewer.save('OTLP traces'))
  expect(JSON.parse(otlp.split('\n')[0]).resourceSpans[0].scopeSpans[0].spans.length).toBeGreaterThan(2)
  expect(otlp).not.toContain(SECRET)
  const saved = [await viewer.save('Report JSON'), await viewer.save('Save as a page')]
  await viewer.button('Close').click()
  for (const path of saved) {
    await viewer.close()
    await viewer.drop(path)
    await expect(viewer.names('Agents')).toHaveText(['main', 'reviewer'])
  }
})

test('a report from a newer release gets a clear message', async ({ page, viewer }) => {
  const folder = viewer.writeFiles({ 'report.json': '{"schemaVersion":999,"sessions":[]}' })
  await page.locator('#file-input').setInputFiles(join(folder, 'report.json'))
  await expect(page.getByRole('alert')).toContainText('newer')
})

test('a zip opens like its folder, and a broken one gets a message', async ({ page, viewer }) => {
  const zip = new ZipWriter(new Uint8ArrayWriter())
  for (const [path, text] of Object.entries(secretive().files()))
    await zip.add(`projects/${path}`, new TextReader(text))
  const bytes = await zip.close()
  const dropAs = (name, content) => {
    writeFileSync(join(viewer.scratch, name), content)
    return viewer.drop(join(viewer.scratch, name))
  }
  await dropAs('logs.zip', bytes)
  await viewer.read(SECRET)
  await expect(viewer.transcript).toContainText(`API Error: ${SECRET}`)
  await dropAs('cut.zip', bytes.slice(0, 200))
  await expect(page.getByRole('alert')).toContainText('cut.zip')
  await expect(viewer.transcript).toContainText(`API Error: ${SECRET}`)
})

test('the built page has one empty place for a report', () => {
  expect(read(PAGE).split('<script type="application/json" id="sidetrace-report"></script>')).toHaveLength(2)
})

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

test('each export is saved, and a report or a shared page can be dropped back', async ({ viewer }) => {
  await viewer.open(secretive())
  await viewer.button('Share').click()
  expect(read(await viewer.save('Agents CSV'))).toContain('reviewer')
  expect(read(await viewer.save('Skill uses CSV'))).toContain('style')
  expect(JSON.parse(read(await viewer.save('Trace for Perfetto'))).traceEvents.length).toBeGreaterThan(1)
  const saved = [await viewer.save('Report JSON'), await viewer.save('Save as a page')]
  await viewer.button('Close').click()
  for (const path of saved) {
    await viewer.button('Open other logs').click()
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
})

test('the built page has one empty place for a report', () => {
  expect(read(PAGE).split('<script type="application/json" id="sidetrace-report"></script>')).toHaveLength(2)
})

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { session } from '../../www/demo/transcript.js'
import { expect, test } from './viewer.js'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=='

const rowOf = (viewer, text) => viewer.transcript.locator('.row').filter({ hasText: text })

test('a transcript shows Markdown, images, folded thinking, diffs and raw records', async ({ viewer }) => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } }
  const main = session().prompt([{ type: 'text', text: 'See this' }, image])
  main.think(`${'Let me see. '.repeat(60)}A late thought.`)
  main.tool('Edit', { file_path: 'a.js', old_string: 'keep\nold', new_string: 'keep\nnew' }, { seconds: 2.5 })
  await viewer.open(main.say('A **bold** claim & more:\n\n- `one`\n- [two](https://example.com/two)'))
  await viewer.read('main')
  const { transcript } = viewer
  await expect(transcript.locator('strong')).toHaveText('bold')
  await expect(transcript.getByText('claim & more')).toBeVisible()
  await expect(transcript.getByRole('listitem')).toHaveText(['one', 'two'])
  await expect(transcript.locator('img')).toHaveJSProperty('naturalWidth', 1)

  await expect(transcript).not.toContainText('A late thought.')
  await transcript.getByRole('button', { name: 'Thinking' }).click()
  await expect(transcript).toContainText('A late thought.')

  const edit = rowOf(viewer, 'a.js')
  await expect(edit).toContainText('2.5s')
  await edit.getByRole('button').click()
  await expect(edit.locator('del')).toHaveText(['old'])
  await expect(edit.locator('ins')).toHaveText(['new'])
  await edit.getByRole('button', { name: 'Raw' }).click()
  await expect(edit).toContainText('"type": "tool_use"')

  await viewer.button('tools').click()
  await expect(transcript.locator('.row')).toHaveCount(1)
})

test('a very long result is cut until "Show all"', async ({ viewer }) => {
  const result = `${'A line of output\n'.repeat(5000)}The very end`
  await viewer.open(session().prompt('Go').tool('Bash', { command: 'make' }, { result }))
  await viewer.read('main')
  await viewer.switch('Open calls').click()
  await expect(viewer.transcript).toContainText('A line of output')
  await expect(viewer.transcript).not.toContainText('The very end')
  await viewer.button('Show all 85,012 characters').click()
  await expect(viewer.transcript).toContainText('The very end')
})

test('a dispatch links to its agent and back', async ({ viewer }) => {
  const main = session().prompt('Go')
  for (let step = 0; step < 200; step++) main.say(`Step ${step}`)
  main.dispatch('reviewer', { description: 'Look it over' }).finish('It is fine.')
  for (let step = 0; step < 200; step++) main.say(`Later ${step}`)
  await viewer.open(main)
  await viewer.read('reviewer')
  await viewer.panel.getByRole('link', { name: 'Go to its dispatch' }).click()
  const dispatch = viewer.transcript.locator('[aria-current]')
  await expect(dispatch).toContainText('It is fine.')
  await expect(dispatch).toBeInViewport()
  await dispatch.getByRole('link', { name: 'reviewer' }).click()
  await expect(viewer.panel.getByRole('heading')).toHaveText('reviewer')
})

test('search covers every agent and jumps to the row', async ({ page, viewer }) => {
  const main = session().prompt('Find the teapot')
  const result = `${'mug\n'.repeat(3000)}one TEAPOT left`
  main.dispatch('counter').tool('Read', { file_path: 'stock.csv' }, { result }).finish()
  await viewer.open(main)
  const search = async (text) => {
    await page.getByRole('searchbox').fill(text)
    await page.keyboard.press('Enter')
  }
  await search('teapot')
  await expect(viewer.rows('Found').locator('mark')).toHaveText(['teapot', 'TEAPOT'])
  await viewer.rows('Found').filter({ hasText: 'counter' }).click()
  await expect(viewer.transcript.locator('[aria-current]')).toContainText('one TEAPOT left')
  await search('samovar')
  await expect(page.getByText('Nothing holds “samovar”')).toBeVisible()
})

test('a search can be stopped', async ({ page, viewer }) => {
  await viewer.open(session().prompt('Find the teapot'))
  // The workers are made deaf, so that the search is still running however fast the machine is.
  await page.evaluate(() => {
    Worker.prototype.postMessage = () => {}
  })
  await page.getByRole('searchbox').fill('teapot')
  await page.keyboard.press('Enter')
  await viewer.button('Stop').click()
  await expect(viewer.found).toHaveText('0 rows found before the search was stopped')
})

test('a file that has changed and cannot be reopened is reported', async ({ page, viewer }) => {
  const main = session().prompt('Go').tool('Bash', { command: 'make' })
  const folder = viewer.write(main)
  await page.locator('#folder-input').setInputFiles(folder)
  await viewer.read('main')
  await expect(viewer.transcript.locator('.markdown')).toHaveText('Go')
  writeFileSync(join(folder, main.path), 'gone\n')
  await rowOf(viewer, 'make').getByRole('button').click()
  await expect(viewer.transcript).toContainText('changed on disk')
})

test('hostile log text stays text, and nothing is requested', async ({ page, viewer }) => {
  const requests = []
  page.on('request', (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()))
  const html = '<img src=x onerror=window.hacked=1></script><script>window.hacked=1</script>'
  const markdown = [
    html,
    '![remote](https://example.com/pixel.png)',
    '[click](javascript:window.hacked=1) [data](data:text/html,x) <javascript:window.hacked=1>',
    '<iframe src="https://example.com"></iframe>',
    `${'>'.repeat(2000)} deep`,
  ].join('\n\n')
  const svg = { type: 'image', source: { type: 'base64', media_type: 'image/svg+xml', data: btoa('<svg/>') } }
  const main = session({ title: html, cwd: `/home/${html}`, folder: 'p' }).prompt([{ type: 'text', text: 'Hi' }, svg])
  main.dispatch(html, { description: html, prompt: markdown }).skill(html, { args: html }).finish(markdown)
  await viewer.open(main.say(markdown))
  await expect(viewer.title).toHaveText(html)
  await viewer.select(html)
  await expect(viewer.section('Result')).toContainText(html)
  await viewer.read('main')
  await viewer.switch('Open calls').click()
  await expect(viewer.transcript.locator('.result')).toContainText('![remote](https://example.com/pixel.png)')
  await expect(page.locator('#app :is(img, script, iframe, a:not([href^="#"], [href^="https://"]))')).toHaveCount(0)
  await viewer.tab('Skills')
  await viewer.library()
  await expect(viewer.names('Sessions').last()).toHaveText(html)
  expect(await page.evaluate(() => window.hacked)).toBeUndefined()
  expect(requests).toEqual([])
})

test('a terminal’s colour codes are left out, but for the raw record', async ({ viewer }) => {
  const result = '\u001b[1;32m3 passed\u001b[0m'
  const main = session().prompt('Go').tool('Bash', { command: 'npm test' }, { result })
  await viewer.open(main.hook('Stop', 'Model: \u001b[1mOpus\u001b[22m.').say('Done.'))
  await viewer.read('main')
  await expect(viewer.transcript).toContainText('Model: Opus.')
  await viewer.switch('Open calls').click()
  const call = viewer.transcript.locator('.row').filter({ hasText: 'npm test' })
  await expect(call.locator('.result')).toHaveText('3 passed')
  await call.getByRole('button', { name: 'Raw' }).click()
  await expect(call).toContainText('u001b[1;32m')
})

import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { session } from '../../www/demo/transcript.js'
import { expect, PAGE, test } from './viewer.js'

function reviewed(options) {
  const main = session({ title: 'Tidy the shop', ...options }).prompt('Tidy up')
  main.dispatch('reviewer', { preloads: ['style-guide'] }).finish()
  return main.say('Done.')
}

test('a dropped folder with one session opens on that session', async ({ viewer }) => {
  await viewer.open(reviewed())
  await expect(viewer.title).toHaveText('Tidy the shop')
  await expect(viewer.agent('reviewer').locator('.skill .clip')).toHaveText(['style-guide'])
})

test('a folder with several sessions opens on the list, and another drop replaces it', async ({ viewer }) => {
  await viewer.open(reviewed(), reviewed({ title: 'Count the stock' }))
  await expect(viewer.title).toHaveText('2 sessions')
  await viewer.drop(viewer.writeFiles(reviewed({ title: 'Something else' }).files(), 'other'))
  await expect(viewer.title).toHaveText('Something else')
})

test('the picker button opens the handle that the picker gives', async ({ page, viewer }) => {
  // A headless browser has no picker, so it is made to return a real handle, caught from a drop.
  await page.evaluate(() => {
    const keep = (event) => {
      event.preventDefault()
      event.stopPropagation()
      const handle = event.dataTransfer.items[0].getAsFileSystemHandle()
      window.showDirectoryPicker = () => handle
    }
    addEventListener('drop', keep, { capture: true, once: true })
  })
  await viewer.drop(viewer.write(reviewed()))
  await expect(viewer.title).toHaveText('See what your agents did')
  await viewer.button('Choose a folder').click()
  await expect(viewer.agent('reviewer')).toBeVisible()
})

test('without a picker, the button uses the folder input', async ({ page, viewer }) => {
  await page.addInitScript(() => delete window.showDirectoryPicker)
  await page.reload()
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), viewer.button('Choose a folder').click()])
  await chooser.setFiles(viewer.write(reviewed()))
  await expect(viewer.agent('reviewer')).toBeVisible()
})

test('a picked folder is remembered only when asked, and can be forgotten', async ({ page, viewer }) => {
  // The browser's private file system gives handles that need no prompt after a reload.
  await page.addInitScript(() => {
    window.showDirectoryPicker = async () => (await navigator.storage.getDirectory()).getDirectoryHandle('logs')
  })
  const [text] = Object.values(session({ title: 'Kept' }).prompt('Hello').say('Hi').files())
  await page.evaluate(async (text) => {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('logs', { create: true })
    const file = await (await folder.getFileHandle('kept.jsonl', { create: true })).createWritable()
    await file.write(text)
    await file.close()
  }, text)
  const openAndReload = async (button) => {
    await viewer.button(button).click()
    await expect(viewer.title).toHaveText('Kept')
    await page.reload()
  }
  await page.reload()
  await openAndReload('Choose a folder')
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([])

  await page.getByLabel('Remember the folder I choose').check()
  await openAndReload('Choose a folder')
  await openAndReload('Reopen logs')
  await viewer.button('Forget it').click()
  await expect(viewer.button('Reopen logs')).toBeHidden()
})

test('the page works from disk', async ({ page, viewer }) => {
  await page.goto(pathToFileURL(PAGE).href)
  await viewer.open(reviewed())
  await viewer.read('reviewer')
  await expect(viewer.transcript).toContainText('Work as reviewer.')
})

test('the demo opens on its richest session, and survives a reload', async ({ page, viewer }) => {
  await viewer.demo()
  await page.reload()
  await expect(viewer.title).toHaveText('Add gift wrapping to checkout')
  await expect(viewer.section('Findings').getByRole('button')).toHaveText(/^\d more$/)
  await expect(page.getByTitle('What was read')).toHaveText('2 notes')
  await viewer.tab('Skills')
  for (const source of ['invoked', 'preloaded', 'typed', 'forked', 'read']) {
    await expect(page.locator(`.matrix .icon-${source}`).first()).toBeVisible()
  }
})

test('a folder without logs gets a message', async ({ page, viewer }) => {
  await viewer.drop(viewer.writeFiles({ 'notes.txt': 'Buy paper' }, 'desk'))
  await expect(page.getByRole('alert')).toContainText(/no .*logs/i)
  await expect(viewer.button('Choose a folder')).toBeVisible()
})

test("a session's folder without its main file shows the agents and says what else to drop", async ({
  page,
  viewer,
}) => {
  const main = reviewed()
  await viewer.drop(join(viewer.write(main), main.path.replace('.jsonl', '')))
  await expect(viewer.agent('reviewer')).toBeVisible()
  await expect(page.getByRole('note')).toContainText(`${main.sessionId}.jsonl`)

  await viewer.drop(join(viewer.scratch, 'projects', main.path))
  await expect(viewer.title).toHaveText('Tidy the shop')
  await expect(page.getByRole('note')).toBeHidden()
  await expect(viewer.agent('reviewer').locator('.skill .clip')).toHaveText(['style-guide'])
})

test('a wrong drop leaves the open logs as they were, and one at the foot adds to them', async ({ page, viewer }) => {
  await viewer.open(reviewed())
  await viewer.read('reviewer')
  const desk = viewer.writeFiles({ 'notes.txt': 'Buy paper' }, 'desk')
  for (const drop of [() => viewer.drop(desk), () => viewer.add(desk), () => viewer.drop(join(desk, 'notes.txt'))]) {
    await drop()
    await expect(page.getByRole('alert')).toContainText(/no .*logs/i)
    await viewer.button('Dismiss').click()
    await expect(viewer.transcript).toContainText('Work as reviewer.')
  }
  await viewer.add(viewer.writeFiles(reviewed({ title: 'Something else' }).files(), 'other'))
  await expect(page.getByRole('alert')).toHaveText(/1 session added/)
  await viewer.library()
  await expect(viewer.title).toHaveText('2 sessions')
})

test("a repository's own .claude folder gets the place of the real one", async ({ page, viewer }) => {
  await viewer.drop(viewer.writeFiles({ 'settings.json': '{}', 'agents/reviewer.md': 'Review.' }, '.claude'))
  await expect(page.getByRole('alert')).toContainText('~/.claude/projects')
})

test('the start screen names the folder of every program', async ({ viewer }) => {
  const places = viewer.section('Where the logs are').locator('code')
  await viewer.button('Linux').click()
  for (const place of ['~/.claude', '~/.codex', '~/.gemini', '.massgen']) {
    await expect(places.getByText(place, { exact: true })).toBeVisible()
  }
  await viewer.button('Windows').click()
  await expect(places.getByText('%USERPROFILE%\\.claude')).toBeVisible()
})

test('Back leaves the demo, and real logs never stand under its address', async ({ page, viewer }) => {
  await viewer.demo()
  await page.goBack()
  await expect(viewer.title).toHaveText('See what your agents did')
  await page.goForward()
  await expect(viewer.title).toHaveText('Add gift wrapping to checkout')

  await viewer.drop(viewer.write(reviewed(), reviewed()))
  await expect(viewer.title).toHaveText('2 sessions')
  await page.goBack()
  await expect(page).not.toHaveURL(/demo/)
  await expect(viewer.title).toHaveText('2 sessions')
  await page.reload()
  await expect(viewer.title).toHaveText('See what your agents did')
})

test('a note names its session and leads there', async ({ page, viewer }) => {
  await viewer.open(reviewed(), reviewed({ title: 'Damaged' }).line('{"type":"assistant",{{{').say('Still here.'))
  await page.getByTitle('What was read').click()
  await viewer.dialog.getByRole('link', { name: 'Damaged' }).click()
  await expect(viewer.dialog).toBeHidden()
  await expect(viewer.title).toHaveText('Damaged')
})

test('odd characters in folder names do no harm', async ({ viewer }) => {
  await viewer.open(reviewed({ folder: ' café: 100% #1 ?&=日本語.', cwd: '/home/dev/café #1' }))
  await viewer.read('reviewer')
  await expect(viewer.transcript).toContainText('Work as reviewer.')
})

test('a folder of more than 100 files is read whole', async ({ viewer }) => {
  const main = session().prompt('Fan out')
  for (let index = 0; index < 130; index++) main.dispatch('worker').skill('count').finish()
  await viewer.open(main)
  await viewer.tab('Skills')
  await expect(viewer.table('Skill uses')).toHaveAttribute('aria-rowcount', '131')
})

test('reading shows its progress and can be cancelled', async ({ page, viewer }) => {
  // The listing is held up, so that there is something to cancel however fast the machine is.
  await page.evaluate(() => {
    const folder = { isDirectory: true, isFile: false, name: 'slow', createReader: () => ({ readEntries() {} }) }
    DataTransferItem.prototype.webkitGetAsEntry = () => folder
  })
  await viewer.drop(viewer.write(reviewed()))
  await expect(page.getByRole('progressbar')).toBeVisible()
  await viewer.button('Cancel').click()
  await expect(viewer.title).toHaveText('See what your agents did')
  await expect(page.getByRole('alert')).toBeHidden()
})

test('without WebAssembly SIMD the page names the browsers that work', async ({ page, viewer }) => {
  await page.addInitScript(() => {
    WebAssembly.validate = () => false
    WebAssembly.compile = () => Promise.reject(new WebAssembly.CompileError('no SIMD'))
  })
  await page.reload()
  await viewer.button('Try a demo').click()
  await expect(page.getByRole('alert')).toContainText(/Firefox.*Safari/)
})

test('a session too large to hold says so, and the library stays open', async ({ page, viewer }) => {
  await viewer.open(reviewed(), reviewed({ title: 'Huge' }))
  // Half a gigabyte of real text would take minutes, so the next piece only claims that length.
  await page.evaluate(() => {
    const { decode } = TextDecoder.prototype
    TextDecoder.prototype.decode = function (bytes, options) {
      const text = decode.call(this, bytes, options)
      return options?.stream && text.includes('"Huge"') && text.includes('toolCalls') ? { length: 2 ** 29 } : text
    }
  })
  await viewer.names('Sessions').getByText('Huge').click()
  await expect(page.getByRole('main')).toContainText(/cannot be shown.*512 MB.*can still be listed/)
  await page.getByRole('link', { name: 'Back to the sessions' }).click()
  await viewer.names('Sessions').getByText('Tidy the shop').click()
  await expect(viewer.agent('reviewer')).toBeVisible()
})

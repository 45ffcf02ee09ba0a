import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { session } from '../../www/demo/transcript.js'
import { expect, PAGE, test } from './viewer.js'

const CLI = fileURLToPath(new URL('../../dist/node/cli.cjs', import.meta.url))

/** Runs `sidetrace serve` on a folder for as long as `act` takes, and gives it the printed link and the process. */
async function serving(folder, home, act) {
  const env = { PATH: process.env.PATH, HOME: home }
  const server = spawn(process.execPath, [CLI, 'serve', folder, '--port', '0'], { env })
  try {
    let printed = ''
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (printed += text))
    await expect.poll(() => printed).toMatch(/http:\S+\s/)
    await act(printed.match(/http:\S+/)[0], server)
  } finally {
    server.kill()
  }
}

test('`serve PATH` opens on its logs, follows them, and shares a page that reaches nothing', async ({
  page,
  viewer,
}) => {
  const main = session({ title: 'Remote' }).prompt('Go')
  main.dispatch('reviewer').finish('All is well.')
  await serving(viewer.write(main), viewer.scratch, async (link) => {
    await page.goto(link)
    await expect(viewer.title).toHaveText('Remote')
    await viewer.read('reviewer')
    await page.reload()
    await expect(viewer.transcript).toContainText('All is well.')
    await expect(viewer.switch('Follow')).toBeChecked()
    main.dispatch('tester').finish()
    viewer.write(main)
    await expect(viewer.agent('tester')).toBeVisible()

    await viewer.button('Share').click()
    const shared = readFileSync(await viewer.save('Save as a page'), 'utf8')
    const policyOf = (html) => html.match(/<meta[^>]*Content-Security-Policy[^>]*content="([^"]*)"[^>]*>/)[1]
    expect(policyOf(shared)).toBe(policyOf(readFileSync(PAGE, 'utf8')))
    expect(shared).not.toContain(new URL(link).pathname.replaceAll('/', ''))
    await page.goto('about:blank')
  })
})

test('when `serve` stops, the page says that its figures are stale, and blames no file', async ({ page, viewer }) => {
  const main = session({ title: 'Remote' }).prompt('Go')
  main.dispatch('reviewer').finish('All is well.')
  // Chromium logs each request that fails as an error.
  page.removeAllListeners('console')
  await serving(viewer.write(main), viewer.scratch, async (link, server) => {
    await page.goto(link)
    await expect(viewer.switch('Follow')).toBeChecked()
    server.kill()
    await expect(page.getByRole('alert')).toContainText(/figures are no longer updated.*sidetrace serve/s)
    await viewer.read('reviewer')
    await expect(viewer.panel.getByRole('alert')).toContainText('sidetrace serve')
    await expect(viewer.panel).not.toContainText('changed')
  })
})

/** How `npm test` gets a browser, on a machine whose only commands are stand-ins. */

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFolder } from '../support/folder.js'
import { inRoot, scratch } from '../support/node.js'

/** Elsewhere a browser is found without the PATH. */
const onLinux = { skip: process.platform !== 'linux' }

function ensureBrowser(t, commands) {
  const scripts = { sudo: 'shift; "$@"', env: 'shift; "$@"', ...commands }
  const files = Object.entries(scripts).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])
  const [bin, cache] = [writeFolder(scratch(t), Object.fromEntries(files)), scratch(t)]
  for (const name of readdirSync(bin)) chmodSync(join(bin, name), 0o755)
  const source = "import { ensureBrowser } from './scripts/browser.js'; console.log(JSON.stringify(ensureBrowser()))"
  const options = { cwd: inRoot(''), env: { PATH: bin, SIDETRACE_CACHE_DIR: cache }, encoding: 'utf8' }
  return { bin, cache, ...spawnSync(process.execPath, ['--input-type=module', '-e', source], options) }
}

test("the system's packages come first", onLinux, (t) => {
  const { bin, stdout } = ensureBrowser(t, {
    'apt-get': '[ "$1" = update ] || : >"$PATH/chromium" >"$PATH/chromedriver"',
  })
  assert.deepEqual(JSON.parse(stdout), { browser: join(bin, 'chromium'), driver: join(bin, 'chromedriver') })
})

test('failing those, a browser and its own driver are downloaded into the cache', onLinux, (t) => {
  // The downloader prints `name@version path`. Its last argument is what to install.
  const npm = 'for name; do :; done; : >"$name"; echo "$(IFS=@; set -- $name; echo "$1")@150.0.1 $PWD/$name"'
  const { cache, stdout } = ensureBrowser(t, { 'apt-get': 'exit 1', npm })
  const [browser, driver] = ['chrome@stable', 'chromedriver@150.0.1'].map((name) => join(cache, 'chrome', name))
  assert.deepEqual(JSON.parse(stdout), { browser, driver })
})

test('only when both fail does it say what to install', onLinux, (t) => {
  const { status, stderr } = ensureBrowser(t, { 'apt-get': 'exit 1', npm: 'exit 1' })
  assert.equal(status, 1)
  assert.match(stderr, /with apt-get\n.*downloading[\s\S]*sudo apt-get install chromium chromium-driver/)
})

/** `npm test`: the tests that a contributor needs, or with `npm test -- PART...` those parts. */

import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { availableParallelism, homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { ensureBrowser, ensureOtherEngines } from './browser.js'
import { buildAll } from './build.js'
import { fail, output, root, run, runPackage, say } from './run.js'
import { cache, ensureRust, WASM_TARGET } from './tools.js'

/** The others are slow or need large installs, and `.ci/run` runs them. */
const USUAL_PARTS = ['rust', 'node', 'browser']

const home = mkdtempSync(join(tmpdir(), 'sidetrace-home-'))
process.on('exit', () => rmSync(home, { recursive: true, force: true }))

/** Tests get an empty home, so that none can meet the user's own logs or state. The tools keep their real places. */
function scratchEnv(more = {}) {
  const {
    SIDETRACE_STATE_DIR,
    XDG_STATE_HOME,
    CLAUDE_CONFIG_DIR,
    CODEX_HOME,
    GEMINI_CLI_HOME,
    COPILOT_HOME,
    PI_CODING_AGENT_DIR,
    ...kept
  } = process.env
  const env = {
    CARGO_HOME: join(homedir(), '.cargo'),
    RUSTUP_HOME: join(homedir(), '.rustup'),
    npm_config_cache: output('npm', ['config', 'get', 'cache']),
    npm_config_userconfig: output('npm', ['config', 'get', 'userconfig']),
    ...kept,
    HOME: home,
    USERPROFILE: home,
    SIDETRACE_CACHE_DIR: cache,
    SIDETRACE_BROWSER: browser,
    CHROMEDRIVER: driver,
    // Chromium cannot read other file names than ASCII without it.
    LANG: 'C.UTF-8',
    ...more,
  }
  return { env, stdio: ['ignore', 'inherit', 'inherit'] }
}

function nodeTests(folder, more) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith('.test.js'))
  const flags = ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`]
  run(process.execPath, [...flags, ...names.map((name) => join(folder, name))], scratchEnv(more))
}

function wasmTests() {
  const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run']
  const capabilities = join(home, 'webdriver.json')
  writeFileSync(capabilities, JSON.stringify({ 'goog:chromeOptions': { binary: browser, args } }))
  const env = { WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities, WASM_BINDGEN_TEST_TIMEOUT: '600' }
  run('cargo', ['test', '--locked', '--lib', '--target', WASM_TARGET], scratchEnv(env))
}

const PARTS = {
  rust: () => run('cargo', ['test', '--locked'], scratchEnv()),
  wasm: wasmTests,
  node: () => nodeTests('tests/node', { SIDETRACE_ENGINE: 'wasm' }),
  addon: () => nodeTests('tests/node', { SIDETRACE_ENGINE: 'native' }),
  browser: () => runPackage('@playwright/test/cli.js', ['test'], scratchEnv()),
  engines: () => nodeTests('tests/engines'),
  package: () => nodeTests('tests/package'),
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : USUAL_PARTS
if (chosen.some((part) => !(part in PARTS))) fail(`the parts are: ${Object.keys(PARTS).join(' ')}`)
// Before the build, so that nobody waits for minutes to hear that a browser is missing.
const { browser = '', driver = '' } = chosen.some((part) => !['rust', 'node', 'addon'].includes(part))
  ? ensureBrowser()
  : {}
if (chosen.includes('engines')) ensureOtherEngines()
ensureRust()
const buildsAddon = chosen.includes('addon') || chosen.includes('package')
if (chosen.some((part) => part !== 'rust' && part !== 'wasm')) await buildAll({ buildsAddon })
for (const part of chosen) {
  say(`running the ${part} tests`)
  PARTS[part]()
}

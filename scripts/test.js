/** `npm test`: every test, or with `npm test -- PART...` only those parts. */

import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { availableParallelism, homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { ensureBrowser, ensureOtherEngines, hasOtherEngines } from './browser.js'
import { buildAll } from './build.js'
import { attempt, fail, output, root, run, runPackage, say } from './run.js'
import { cache, ensureRust, WASM_TARGET } from './tools.js'

const CRASHES = ['SIGSEGV', 'SIGBUS', 'SIGILL', 'SIGTRAP']

const home = mkdtempSync(join(tmpdir(), 'sidetrace-home-'))
process.on('exit', () => rmSync(home, { recursive: true, force: true }))

/** Tests get an empty home, so that none can meet the user's own logs or state. The tools keep their real places. */
function scratchEnv(more = {}) {
  const { SIDETRACE_STATE_DIR, XDG_STATE_HOME, CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME, ...kept } = process.env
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

/** The failures among these test files. */
function runNodeTests(files) {
  const list = join(home, 'failures.json')
  const reporters = [
    ['--test-reporter=spec', '--test-reporter-destination=stdout'],
    ['--test-reporter=./scripts/failure-reporter.js', `--test-reporter-destination=${list}`],
  ]
  const args = ['--test', ...reporters.flat(), `--test-concurrency=${availableParallelism()}`, ...files]
  if (attempt(process.execPath, args, scratchEnv())) return []
  const failures = JSON.parse(readFileSync(list, 'utf8') || '[]')
  if (failures.length === 0) fail("Node's test runner failed")
  for (const { file, signal } of failures) if (signal) say(`Node was ended by ${signal} in ${file}`)
  return failures
}

/** Neither JavaScript nor wasm can crash Node but through a fault in Node. So a crash, and only that, gets a second run. */
function nodeTests(folder) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith('.test.js'))
  let failures = runNodeTests(names.map((name) => join(folder, name)))
  if (failures.length > 0 && failures.every(({ signal }) => CRASHES.includes(signal))) {
    say('running those files once more')
    failures = runNodeTests(failures.map(({ file }) => file))
  }
  if (failures.length > 0) fail(`tests in ${folder} failed`)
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
  node: () => nodeTests('tests/node'),
  browser: () => runPackage('@playwright/test/cli.js', ['test'], scratchEnv()),
  engines: () => nodeTests('tests/engines'),
  package: () => nodeTests('tests/package'),
}

/** Firefox and WebKit are large, so they are installed only if their part is asked for by name. */
function usualParts() {
  if (hasOtherEngines()) return Object.keys(PARTS)
  say('leaving out the Firefox and WebKit smoke tests; `npm test -- engines` installs those and runs them')
  return Object.keys(PARTS).filter((part) => part !== 'engines')
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : usualParts()
if (chosen.some((part) => !(part in PARTS))) fail(`the parts are: ${Object.keys(PARTS).join(' ')}`)
// Before the build, so that nobody waits for minutes to hear that a browser is missing.
const { browser = '', driver = '' } = chosen.some((part) => part !== 'rust' && part !== 'node') ? ensureBrowser() : {}
if (chosen.includes('engines')) ensureOtherEngines()
ensureRust()
if (chosen.some((part) => part !== 'rust' && part !== 'wasm')) await buildAll()
for (const part of chosen) {
  say(`running the ${part} tests`)
  PARTS[part]()
}

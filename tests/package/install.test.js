/** Installs the packed package into empty projects outside the checkout, and uses it as its users would. */

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { extname, join, normalize } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { chromium } from '@playwright/test'
import { build } from 'vite'
import webpack from 'webpack'
import { ensureBrowser } from '../../scripts/browser.js'
import { drop } from '../support/drop.js'
import { writeFolder } from '../support/folder.js'
import { inRoot, samples, scratch, shopSession } from '../support/node.js'

const sh = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' })
const tool = (cwd, name, ...args) => sh(cwd, inRoot(`node_modules/.bin/${name}`), ...args)

const shared = mkdtempSync(join(tmpdir(), 'sidetrace-pack-'))
after(() => rmSync(shared, { recursive: true }))
const logs = writeFolder(join(shared, 'projects'), shopSession().files())
const [packed] = JSON.parse(sh(inRoot(''), 'npm', 'pack', '--json', '--ignore-scripts', '--pack-destination', shared))
const tarball = join(shared, packed.filename)

function project(t, files, source = tarball) {
  const folder = writeFolder(scratch(t), { 'package.json': '{ "type": "module", "private": true }', ...files })
  sh(folder, 'npm', 'install', '--no-audit', '--no-fund', source)
  return folder
}

const appSource = (from) => `
  import { parse } from '${from}'
  document.querySelector('input').onchange = async (event) => {
    const report = await parse(event.target.files)
    document.querySelector('output').textContent = report.sessions[0].agents.flatMap((agent) => agent.skills.map((it) => it.skill))
  }
  document.querySelector('input').disabled = false`
const appPage = (script) => `<!doctype html><input type="file" webkitdirectory disabled><output></output>${script}`
const moduleTag = (path) => `<script type="module" src="${path}"></script>`

/** Serves a folder and opens its page. */
async function visit(t, folder, headers = {}) {
  const server = createServer((request, response) => {
    const path = join(folder, normalize(request.url === '/' ? '/index.html' : request.url))
    const type = extname(path) === '.html' ? 'text/html' : 'text/javascript'
    if (existsSync(path)) response.writeHead(200, { 'content-type': type, ...headers }).end(readFileSync(path))
    else response.writeHead(404).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const browser = await chromium.launch({ executablePath: ensureBrowser().browser })
  t.after(() => browser.close().then(() => server.close()))
  const page = await browser.newPage()
  await page.goto(`http://127.0.0.1:${server.address().port}/`)
  return page
}

/** Gives the page the logs, expects their skills back, and tells how many workers it started. */
async function parsesInBrowser(t, folder, headers) {
  const page = await visit(t, folder, headers)
  let workers = 0
  page.on('worker', () => workers++)
  await page.locator('input:enabled').setInputFiles(logs)
  assert.equal(await page.locator('output:not(:empty)').textContent(), 'changelog,style-guide,money-rules')
  return workers
}

function parsesInNode(folder) {
  const script = "import { parse } from 'sidetrace'; console.log((await parse(process.argv[1])).usage.requests)"
  assert.equal(sh(folder, process.execPath, '--input-type=module', '-e', script, logs), '8\n')
  assert.equal(JSON.parse(sh(folder, 'npx', '--no', '--', 'sidetrace', logs, '--json')).usage.requests, 8)
  sh(folder, 'npx', '--no', '--', 'sidetrace', logs, '--html', 'run.html')
  assert.match(readFileSync(join(folder, 'run.html'), 'utf8'), /^<!doctype html>/i)
}

test('the tarball holds the product and nothing else', () => {
  const paths = packed.files.map(({ path }) => path)
  const allowed =
    /^(package\.json|README\.md|SKILL\.md|LICENSE|dist\/(index\.html|NOTICES\.txt|(node|browser)\/[\w-]+\.(c?js|wasm|node)|types\/[\w/]+\.d\.ts))$/
  assert.deepEqual(
    paths.filter((path) => !allowed.test(path)),
    [],
  )
  for (const path of ['node/sidetrace.wasm', 'index.html', 'types/index.d.ts', 'NOTICES.txt'])
    assert.ok(paths.includes(`dist/${path}`), path)
  assert.ok(paths.includes('SKILL.md'))
  const { scripts, dependencies } = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'))
  assert.deepEqual([dependencies, Object.keys(scripts).filter((name) => name.endsWith('install'))], [undefined, []])
})

test('publint and are-the-types-wrong find nothing', () => {
  assert.match(tool(shared, 'publint', 'run', '--strict', tarball), /All good/)
  assert.match(tool(shared, 'attw', '--profile', 'esm-only', '--no-definitely-typed', tarball), /node16 \(from ESM\)/)
})

test('Node imports it and npx runs it, with its addon and with that removed', (t) => {
  const folder = project(t, {})
  const native = ['SIDETRACE_ENGINE=native', 'npx', '--no', '--', 'sidetrace', logs, '--json']
  const report = sh(folder, 'env', ...native)
  parsesInNode(folder)

  rmSync(join(folder, `node_modules/sidetrace/dist/node/sidetrace-${process.platform}-${process.arch}.node`))
  assert.throws(() => sh(folder, 'env', ...native))
  parsesInNode(folder)
  assert.equal(sh(folder, 'npx', '--no', '--', 'sidetrace', logs, '--json'), report)
})

test('a strict TypeScript consumer compiles, and a wrong one does not', (t) => {
  const source = `
    import { type Agent, open, parse, programs, type Report, SidetraceError } from 'sidetrace'
    const report: Report = await parse(['a', new Blob()], { onProgress: ({ bytesRead }) => bytesRead.toFixed() })
    const agent: Agent | undefined = report.sessions[0]?.agents[0]
    export const version: 1 = report.schemaVersion
    export const peak: number | undefined = agent?.context?.peakTokens
    export const code = (error: unknown) => error instanceof SidetraceError && error.code === 'not-found'
    for await (const hit of (await open('a')).search('s', 'text')) hit.rowId.trim()
    // @ts-expect-error: the variable may be missing.
    programs[0].home.variable
    // @ts-expect-error: skills may be null.
    agent?.skills.length`
  const folder = project(t, { 'app.ts': source })
  for (const [module, resolution] of [
    ['nodenext', 'nodenext'],
    ['esnext', 'bundler'],
  ]) {
    const flags = ['--strict', '--noEmit', '--target', 'es2022', '--module', module, '--moduleResolution', resolution]
    assert.equal(tool(folder, 'tsc', ...flags, 'app.ts'), '')
  }
})

test('a Vite build works with no configuration', async (t) => {
  const root = project(t, { 'index.html': appPage(moduleTag('./app.js')), 'app.js': appSource('sidetrace') })
  await build({ root, configFile: false, logLevel: 'error' })
  assert.ok((await parsesInBrowser(t, join(root, 'dist'))) > 0)
})

test('a webpack build works with no configuration', async (t) => {
  const context = project(t, {
    'dist/index.html': appPage(moduleTag('./main.js')),
    'src/index.js': appSource('sidetrace'),
  })
  const config = { context, mode: 'production', output: { path: join(context, 'dist') } }
  const stats = await new Promise((resolve, reject) =>
    webpack(config, (error, stats) => (error ? reject(error) : resolve(stats))),
  )
  const { errors, warnings } = stats.toJson()
  assert.deepEqual(
    [errors, warnings.filter(({ message }) => !/size limit|performance recommendations/.test(message))],
    [[], []],
  )
  assert.ok((await parsesInBrowser(t, join(context, 'dist'))) > 0)
})

test('a plain module script works, also where the policy forbids workers', async (t) => {
  const source = appSource('./node_modules/sidetrace/dist/browser/index.js')
  const folder = project(t, { 'index.html': appPage(moduleTag('./app.js')), 'app.js': source })
  assert.ok((await parsesInBrowser(t, folder)) > 0)
  assert.equal(await parsesInBrowser(t, folder, { 'content-security-policy': "worker-src 'none'" }), 0)
})

test('the page in the docs takes a drop', async (t) => {
  const page = await visit(t, project(t, { 'index.html': samples('docs/api.md', 'html')[0] }))
  await drop(page, logs)
  await page.getByText('3 agents').waitFor()
})

test('it installs from a git URL, building itself', (t) => {
  const repository = scratch(t)
  const names = sh(inRoot(''), 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')
  for (const name of names.filter((name) => name && existsSync(inRoot(name))))
    cpSync(inRoot(name), join(repository, name))
  const git = (...args) => sh(repository, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args)
  git('init', '--quiet')
  git('add', '.')
  git('commit', '--quiet', '--message', 'Snapshot')
  // Optimising takes minutes, and the other tests already run the optimised module.
  process.env.SIDETRACE_QUICK = '1'
  parsesInNode(project(t, {}, `git+${pathToFileURL(repository)}`))
})

/** `npm run bench -- [FOLDER] [--only PART,...] [--data DIR] [--scale N]`. docs/performance.md has the method. */

import { availableParallelism, cpus } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { buildAll } from '../scripts/build.js'
import { fail, say } from '../scripts/run.js'
import { ensureCcusage, keptLibrary, latest, list, profile, report, scaling, sideBySide, wasmList } from './command.js'
import { EXTREMES } from './extremes.js'
import { CLAUDE_CODE, CODEX, ensureLibrary } from './library.js'
import { idleWatch, statusLine } from './live.js'
import { scratch } from './measure.js'
import { search } from './search.js'

const text = { type: 'string' }
const { values, positionals } = parseArgs({ options: { only: text, data: text, scale: text }, allowPositionals: true })
const [folder, data] = [positionals[0], values.data].map((path) => path && resolve(process.env.INIT_CWD ?? '', path))
const scale = Number(values.scale ?? 1)

const library = (gigabytes, program = CLAUDE_CODE) => ensureLibrary(program, folder, gigabytes * scale, data ?? scratch)
// It needs a package that the build installs.
const browser = () => import('./browser.js')

const USUAL = {
  list: () => list(library(1)),
  keep: () => keptLibrary(library(1)),
  json: () => report(library(1)),
  profile: () => profile(library(1)),
  last: () => latest(library(1)),
  wasm: () => wasmList(library(1)),
  scaling: () => scaling(library(1), library(0.1)),
  codex: () => sideBySide(library(1, CODEX), library(1)),
  search: () => search(library(1)),
  drop: async () => (await browser()).firstDrop(library(1)),
  'kept-page': async () => (await browser()).keptPage(library(1)),
  statusline: () => statusLine(),
  watch: () => idleWatch(library(1)),
  ...Object.fromEntries(Object.entries(EXTREMES).map(([name, run]) => [name, () => run(scale, join(scratch, name))])),
}
const PARTS = {
  ...USUAL,
  'page-memory': async () => (await browser()).pageMemory(library(10)),
  prepare: () => [ensureCcusage(), library(1), library(0.1), library(1, CODEX)],
}

const names = (name) => (name === 'extremes' ? Object.keys(EXTREMES) : name)
const chosen = values.only?.split(',').flatMap(names) ?? Object.keys(USUAL)
if (chosen.some((name) => !(name in PARTS))) fail(`--only takes some of: ${Object.keys(PARTS).join(',')},extremes`)
if (!(scale > 0)) fail('--scale takes a number above 0, such as 0.05')

await buildAll()
say(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`)
process.stdout.write('| Measure | Result | Target | Detail |\n|---|---|---|---|\n')
for (const name of chosen) {
  try {
    await PARTS[name]()
  } catch (error) {
    // The other rows are still worth having.
    process.stdout.write(`| ${name} | FAILED | | |\n`)
    say(error.stack)
    process.exitCode = 1
  }
}

/** `npm run bench -- [FOLDER] [--only PART,...]`. docs/performance.md has the method. */

import { availableParallelism, cpus } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { buildAll } from '../scripts/build.js'
import { fail, say } from '../scripts/run.js'
import { inventProjects } from './invent.js'
import { buildLibrary, readProjects } from './library.js'
import { megabytes, scratch } from './measure.js'

const { values, positionals } = parseArgs({ options: { only: { type: 'string' } }, allowPositionals: true })
const [folder] = positionals

const built = new Map()
function library(share) {
  if (!built.has(share)) {
    const projects = folder ? readProjects(resolve(process.env.INIT_CWD ?? '', folder)) : inventProjects()
    const made = buildLibrary(projects, join(scratch, `library-${share}`), { bytes: 1e9 * share, files: 5000 * share })
    say(`built a library of ${megabytes(made.bytes)} in ${made.files.length} files from ${folder ?? 'invented logs'}`)
    built.set(share, made)
  }
  return built.get(share)
}

const PARTS = {
  peers: async () => (await import('./process.js')).againstPeers(library(1)),
  scaling: async () => (await import('./process.js')).scaling(library(1), library(0.1)),
  digest: async () => (await import('./digest.js')).digest(library(0.1)),
  browser: async () => (await import('./browser.js')).browser(library(1)),
  statusline: async () => (await import('./live.js')).statusLine(),
  watch: async () => (await import('./live.js')).idleWatch(library(1)),
  extremes: async () => (await import('./extremes.js')).extremes(),
}

const chosen = values.only?.split(',') ?? Object.keys(PARTS)
if (chosen.some((name) => !(name in PARTS))) fail(`--only takes some of: ${Object.keys(PARTS).join(',')}`)
await buildAll()
say(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`)
process.stdout.write('| Measure | Result | Target | Detail |\n|---|---|---|---|\n')
for (const name of chosen) await PARTS[name]()

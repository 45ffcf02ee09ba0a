/** What the tests of the package in Node share. */

import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { open } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from './folder.js'

export const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url))
export const CLI = inRoot('dist/node/cli.cjs')

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), 'sidetrace-'))
  t.after(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** Writes sessions to a new `projects` folder, and returns it. */
export const projects = (t, ...sessions) => writeFolder(join(scratch(t), 'projects'), filesOf(...sessions))

/** Eight responses: main with a typed skill, a reviewer with two skills, and a builder that fails. */
export function shopSession(options) {
  const main = session({ title: 'Add gift wrapping', ...options }).typed('changelog', { args: 'spring' })
  const reviewer = main.dispatch('reviewer', { description: 'Review the cart', preloads: ['style-guide'] })
  reviewer.skill('money-rules').tool('Read', { file_path: 'cart.js' }, { result: 'const total = 0' }).finish('Fine.')
  main.dispatch('builder', { description: 'Build the page' }).tool('Bash', { command: 'make' }).fail()
  return main.think('Sum it up.').say('Done.')
}

export const manySessions = (count) => Array.from({ length: count }, () => shopSession())

/** A session that begins with an unmarked copy of all that another's main agent has said. */
export function forkOf(original) {
  const fork = session({ startedAt: new Date(original.now + 3_600_000).toISOString() })
  for (const line of original.lines) fork.line(line.replaceAll(original.sessionId, fork.sessionId))
  return fork.prompt('Try another way').say('Tried.')
}

/** Gives whole numbers below a limit, the same for the same seed. */
export function randomFrom(seed) {
  let state = seed
  return (limit) => {
    state = (state * 48271) % 2147483647
    return state % limit
  }
}

export const SEEDS = Array.from({ length: Number(process.env.SIDETRACE_SEEDS ?? 4) }, (_, at) => 7919 * (at + 1))

/** A report's diagnostics, each as its kind and the name of its file. */
export const kinds = (report) => report.diagnostics.map(({ kind, path }) => `${kind} ${path?.split('/').at(-1)}`)

export async function opened(t, input, options) {
  const library = await open(input, options)
  t.after(() => library.close())
  await library.ready
  return library
}

/** Replaces a function of a built-in module, for the package too. */
export function replace(t, module, name, replacement) {
  const original = module[name]
  module[name] = replacement(original)
  syncBuiltinESMExports()
  t.after(() => {
    module[name] = original
    syncBuiltinESMExports()
  })
}

export const typeOf = (agent) => agent.subagentType ?? agent.id
export const agentOf = ({ agents }, type) => agents.find((agent) => typeOf(agent) === type)

export function cli(args, { env, ...options } = {}) {
  const settings = { encoding: 'utf8', maxBuffer: 1 << 28, timeout: 120_000, ...options }
  return spawnSync(process.execPath, [CLI, ...args], { ...settings, env: { ...process.env, ...env } })
}

/** Starts the CLI, gathers what it prints in `output`, and ends it with the test. */
export function startCli(t, args, { env, cwd } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } })
  child.output = ''
  child.stdout.setEncoding('utf8').on('data', (text) => {
    child.output += text
  })
  t.after(() => child.kill())
  return child
}

/** The limit is only there to end a test that has failed. */
export async function until(condition) {
  for (let turn = 0; turn < 3000 && !condition(); turn++) await setTimeout(20)
  assert.ok(condition(), `never happened: ${condition}`)
}

/** The code blocks of one language on a page of the docs. */
export function samples(page, language) {
  return (
    readFileSync(inRoot(page), 'utf8').match(new RegExp(`(?<=^\`{3}${language}\\r?\\n)[^]*?(?=^\`{3})`, 'gm')) ?? []
  )
}

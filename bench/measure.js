/** Timing, and the table that the benchmark prints. */

import { spawnSync } from 'node:child_process'
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { root } from '../scripts/run.js'

export const CLI = join(root, 'dist/node/cli.cjs')
export const scratch = mkdtempSync(join(tmpdir(), 'sidetrace-bench-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))

/** Programs that are measured get a home of their own, so that none can find the user's logs. */
const home = join(scratch, 'home')
mkdirSync(home)
export const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8' }

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
export const seconds = (milliseconds) => `${(milliseconds / 1000).toFixed(2)} s`
export const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`

/** Runs a whole process with its output going to a file. */
export function timed(command, args, { input, ...extraEnv } = {}) {
  const path = join(scratch, 'output')
  const descriptor = openSync(path, 'w')
  const began = performance.now()
  const result = spawnSync(command, args, { input, env: { ...env, ...extraEnv }, stdio: ['pipe', descriptor, 'pipe'] })
  const time = performance.now() - began
  closeSync(descriptor)
  if (result.status !== 0) throw new Error(`${command} ${args.join(' ')} failed: ${result.error ?? result.stderr}`)
  return { time, stderr: String(result.stderr), json: () => JSON.parse(readFileSync(path, 'utf8')) }
}

/** `sidetrace PATH --json`, with its peak resident memory in bytes. */
export function sidetrace(path) {
  const run = timed(process.execPath, ['--require', join(root, 'bench/peak-memory.cjs'), CLI, path, '--json'])
  return { ...run, memory: Number(/peak (\d+)/.exec(run.stderr)[1]) * 1024 }
}

/** Takes turns, so that a busy moment does not fall on one side only. Gives each one's results. */
export async function inTurns(rounds, ...contenders) {
  const results = contenders.map(() => [])
  for (let round = 0; round < rounds; round++) {
    for (const [at, contender] of contenders.entries()) results[at].push(await contender())
  }
  return results
}

export function show(measure, figure, target, isMet, detail) {
  process.stdout.write(`| ${measure} | ${figure} | ${target}${isMet ? '' : ' (MISSED)'} | ${detail} |\n`)
  if (!isMet) process.exitCode = 1
}

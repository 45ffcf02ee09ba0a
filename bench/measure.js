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
export function timed(command, args, { input, mayFail, ...extraEnv } = {}) {
  const path = join(scratch, 'output')
  const descriptor = openSync(path, 'w')
  const began = performance.now()
  const result = spawnSync(command, args, { input, env: { ...env, ...extraEnv }, stdio: ['pipe', descriptor, 'pipe'] })
  const time = performance.now() - began
  closeSync(descriptor)
  if (result.status !== 0 && !mayFail)
    throw new Error(`${command} ${args.join(' ')} failed: ${result.error ?? result.stderr}`)
  return {
    time,
    status: result.status,
    stderr: String(result.stderr),
    json: () => JSON.parse(readFileSync(path, 'utf8')),
  }
}

/** For a program that is not Node's. GNU time reports its peak resident `memory`. */
export function timedWithMemory(command, args, options) {
  const path = join(scratch, 'memory')
  const run = timed('time', ['--format=%M', `--output=${path}`, command, ...args], options)
  return { ...run, memory: Number(readFileSync(path, 'utf8')) * 1024 }
}

/** Runs the command, and also gives its peak resident `memory` in bytes and the `mainShare` of its processor time. */
export function sidetrace(args, options) {
  const RESOURCES_FILE = join(scratch, 'resources.json')
  rmSync(RESOURCES_FILE, { force: true })
  const command = ['--require', join(root, 'bench/resources.cjs'), CLI, ...args]
  const run = timed(process.execPath, command, { ...options, RESOURCES_FILE })
  return { ...run, ...JSON.parse(readFileSync(RESOURCES_FILE, 'utf8')) }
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

/** A row for a time that may be at most `target` times another. */
export function showTime(measure, time, other, target, remark = '') {
  const detail = `${seconds(time)} against ${seconds(other)}${remark && `; ${remark}`}`
  show(measure, `${(time / other).toFixed(2)}x the time`, `${target}x`, time <= target * other, detail)
}

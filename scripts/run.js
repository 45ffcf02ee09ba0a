/** Runs commands for the other scripts. Uses nothing but Node, since it runs before any package is installed. */

import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('..', import.meta.url))

/** To stderr, so that a command which runs the build, such as `npm pack --json`, keeps its own output clean. */
export function say(message) {
  process.stderr.write(`sidetrace: ${message}\n`)
}

export function fail(message) {
  say(message)
  process.exit(1)
}

function spawn(command, args, options) {
  // On Windows npm is a batch file, which only a shell can run.
  return spawnSync(command, args, { cwd: root, shell: process.platform === 'win32' && command === 'npm', ...options })
}

/** Whether it succeeded. */
export function attempt(command, args, options = {}) {
  return spawn(command, args, { stdio: ['ignore', 2, 2], ...options }).status === 0
}

export function run(command, args, options = {}) {
  if (!attempt(command, args, options)) fail(`this failed: ${[command, ...args].join(' ')}`)
}

/** Its output, or undefined if it is missing or fails. */
export function output(command, args, options = {}) {
  const result = spawn(command, args, { encoding: 'utf8', maxBuffer: 64 << 20, ...options })
  return result.status === 0 ? result.stdout.trim() : undefined
}

/** Runs a script from an installed package. */
export function runPackage(script, args, options) {
  run(process.execPath, [join(root, 'node_modules', script), ...args], options)
}

export function findOnPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  const suffix = process.platform === 'win32' ? '.exe' : ''
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync)
}

export function isMain(url) {
  return process.argv[1] !== undefined && realpathSync(process.argv[1]) === fileURLToPath(url)
}

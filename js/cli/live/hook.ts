/** `sidetrace hook`: records what an event says of a subagent. `--gate` holds back a stop if main is nearly full. */

import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { parseFlags, readSettings, SETTINGS_FLAGS } from '../common/options.js'
import { stateFolder } from '../common/paths.js'
import { disk, failOpen, print, readInput, startWasm } from './shared.js'

/** Claude Code itself deletes a transcript after this long by default. */
const KEEP_DAYS = 30
const STATE_FILE = /^session[-_][A-Za-z0-9-]+\.jsonl$/

export function hook(args: string[]): Promise<void> {
  return failOpen(async () => {
    const payload = await readInput()
    const flags = parseFlags({ args, options: { ...SETTINGS_FLAGS, gate: { type: 'boolean' } } }).values
    const wasm = await startWasm()
    const state = wasm.hookStateLine(payload, disk, stateFolder())
    if (state) record(state.file, state.line)
    const reason = flags.gate && wasm.hookGate(payload, disk, readSettings(flags))
    if (reason) print(JSON.stringify({ decision: 'block', reason }))
  })
}

function record(file: string, line: string): void {
  const folder = stateFolder()
  const path = join(folder, file)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const isNew = !existsSync(path)
  // One write to a file opened for appending is not interleaved with another's. A torn line must not swallow this one.
  const isTorn = (disk.end(path, 1)?.bytes[0] ?? 0x0a) !== 0x0a
  appendFileSync(path, isTorn ? `\n${line}` : line, { mode: 0o600 })
  if (isNew) prune(folder)
}

function prune(folder: string): void {
  const oldest = Date.now() - KEEP_DAYS * 86_400_000
  for (const name of readdirSync(folder).filter((name) => STATE_FILE.test(name))) {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false })
    if (stats?.isFile() && stats.mtimeMs < oldest) rmSync(join(folder, name), { force: true })
  }
}

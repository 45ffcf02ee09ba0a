/** `node scripts/train-native.js ADDON`: gives an addon its usual work on invented logs, so that it records a profile. */

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { inventCodexHomes, inventProjects } from '../bench/invent.js'
import { writeFolder } from '../tests/support/folder.js'
import { codexFiles, geminiFiles, PI_AND_COPILOT_FILES } from '../tests/support/programs.js'
import { demo } from '../www/demo/index.js'

const QUESTIONS = [{ summaries: {} }, { totals: {} }, { export: { format: 'json' } }, { profile: {} }]
const NO_BYTES = new Uint8Array()

const library = { exports: {} }
process.dlopen(library, process.argv[2])
const { Engine, Run } = library.exports

/** Offering is what `--last` does first. */
async function work(place) {
  const folder = { place, path: 'logs', specialEndings: [] }
  new Engine().openFolder(folder, true)
  const reader = new Engine()
  reader.order(JSON.stringify({ configure: { settings: {} } }), NO_BYTES)
  if (!reader.openFolder(folder, false)) throw new Error(`${place} could not be listed`)
  const engine = await reader.readFolders(new Run(), true)
  engine.refresh(Number.POSITIVE_INFINITY)
  const [dayOf, zoneOffset, write] = [() => '2026-12-01', () => 0, () => true]
  for (const question of QUESTIONS) engine.ask(JSON.stringify(question), true, dayOf, zoneOffset, write)
}

const scratch = mkdtempSync(join(tmpdir(), 'sidetrace-train-'))
try {
  const [long, varied] = ['long', 'varied'].map((name) => join(scratch, name))
  for (const files of inventProjects()) writeFolder(join(long, 'projects/shop'), files)
  for (const files of inventCodexHomes()) writeFolder(join(long, '.codex'), files)
  writeFolder(varied, { ...demo().files, ...codexFiles(), ...geminiFiles(), ...PI_AND_COPILOT_FILES })
  await work(long)
  // They are small, but hold the most kinds of record.
  for (let round = 0; round < 20; round++) await work(varied)
} finally {
  rmSync(scratch, { recursive: true })
}

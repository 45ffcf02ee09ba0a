/**
 * `node scripts/train-native.js ADDON`: gives an addon its usual work on invented logs, so that it records a profile.
 * Work that is left out here is taken for rare, and gets slower.
 */

import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { inventCodexHomes } from '../bench/invent.js'
import { writeFolder } from '../tests/support/folder.js'
import { codexFiles, geminiFiles, PI_AND_COPILOT_FILES } from '../tests/support/programs.js'
import { demo } from '../www/demo/index.js'
import { usualSessions } from './train-logs.js'

const QUESTIONS = [{ summaries: {} }, { totals: {} }, { export: { format: 'json' } }, { profile: {} }]

const library = { exports: {} }
process.dlopen(library, process.argv[2])
const { Engine, Run, Task, listLogs } = library.exports
const scratch = mkdtempSync(join(tmpdir(), 'sidetrace-train-'))

const order = (engine, what, bytes = new Uint8Array()) => JSON.parse(engine.order(JSON.stringify(what), bytes))

function ask(engine, question) {
  const pieces = []
  const [dayOf, zoneOffset, write] = [() => '2026-12-01', () => 0, (piece) => pieces.push(piece) > 0]
  engine.ask(JSON.stringify(question), true, dayOf, zoneOffset, write)
  return JSON.parse(Buffer.concat(pieces).toString())
}

function keeper() {
  const engine = new Engine()
  order(engine, { startKeeping: { unique: 'train' } })
  return engine
}

async function read(folder) {
  const reader = keeper()
  order(reader, { finishHistory: {} })
  reader.openListing(await listLogs(folder, false))
  const engine = await reader.readFolders(new Run(), true)
  engine.refresh(Number.POSITIVE_INFINITY)
  return engine
}

function search(engine, text) {
  for (const sessionId of ask(engine, { sessionIds: {} })) {
    for (const file of order(engine, { transcriptFiles: { sessionId } })) {
      const task = new Task(JSON.stringify({ kind: 'search', file, text, hasPrefilter: true }))
      task.feed(readFileSync(join(scratch, file.path)))
      task.finish()
    }
  }
}

function keepAndRestore(engine) {
  for (let batch = order(engine, { nextBatch: {} }); batch; batch = order(engine, { nextBatch: {} })) {
    for (const { area } of batch) {
      const bytes = engine.takeBytes()
      if (area === 'index') order(keeper(), { restoreIndex: {} }, bytes)
    }
  }
}

async function work(name) {
  const folder = { place: join(scratch, name), path: name, specialEndings: [] }
  // Only offering the files is what `--last` does first.
  new Engine().openListing(await listLogs(folder, true))
  const engine = await read(folder)
  for (const question of QUESTIONS) ask(engine, question)
  for (const text of ['error', 'the']) search(engine, text)
  keepAndRestore(engine)
}

try {
  writeFolder(join(scratch, 'long/projects'), usualSessions())
  for (const files of inventCodexHomes()) writeFolder(join(scratch, 'long/.codex'), files)
  writeFolder(join(scratch, 'varied'), { ...demo().files, ...codexFiles(), ...geminiFiles(), ...PI_AND_COPILOT_FILES })
  await work('long')
  // They are small, but hold the most kinds of record.
  for (let round = 0; round < 20; round++) await work('varied')
} finally {
  rmSync(scratch, { recursive: true })
}

/** The addon and the wasm are one engine, so they must give the same bytes. */

import assert from 'node:assert/strict'
import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { parse } from 'sidetrace'
import { demo } from '../../www/demo/index.js'
import { writeFolder } from '../support/folder.js'
import { cli, forkOf, inRoot, manySessions, projects, scratch, shopSession } from '../support/node.js'
import { codexFiles, geminiFiles } from '../support/programs.js'

const ADDON = inRoot(`dist/node/sidetrace-${process.platform}-${process.arch}.node`)
const skip = process.env.SIDETRACE_ENGINE !== 'native' && '`npm test -- addon` runs it'

function outputOf(engine, args) {
  const { status, stdout, stderr } = cli(args, { env: { SIDETRACE_ENGINE: engine } })
  assert.equal(status, 0, stderr)
  return [stdout, stderr]
}

function mixedLogs(t) {
  const original = shopSession({ folder: 'forks' })
  const files = { ...demo().files, ...codexFiles(), ...geminiFiles(), ...original.files(), ...forkOf(original).files() }
  const folder = writeFolder(join(scratch(t), 'logs'), files)
  cpSync(inRoot('tests/fixtures/massgen'), join(folder, 'massgen'), { recursive: true })
  return folder
}

const QUESTIONS = [
  ['--json'],
  ['--json', '--no-text'],
  ['--list', '--json'],
  ['--profile', '--json'],
  ['--what-if', 'cache=5m', '--what-if', 'start=80%', '--json'],
  ['--by', 'day,model', '--json'],
  ['--limits', '--json'],
  ['--search', 'cart', '--json'],
  ['--last', '2'],
]

for (const flags of QUESTIONS) {
  test(`both give the same for ${flags.join(' ')}`, { skip }, (t) => {
    const args = [mixedLogs(t), ...flags]
    assert.deepEqual(outputOf('native', args), outputOf('wasm', args))
  })
}

test('both read packed logs, links and damaged lines alike', { skip: skip || process.platform === 'win32' }, (t) => {
  const [packed, linked, damaged] = manySessions(3)
  const logs = projects(t, damaged.line('{"type":"user","mess').say('More.'))
  writeFolder(logs, { [`${packed.path}.gz`]: gzipSync(packed.files()[packed.path]) })
  symlinkSync(projects(t, linked), join(logs, 'elsewhere'))
  const output = outputOf('native', [logs, '--json'])
  assert.equal(JSON.parse(output[0]).sessions.length, 3)
  assert.deepEqual(output, outputOf('wasm', [logs, '--json']))
})

test('each opens what the other kept', { skip }, (t) => {
  const [logs, keep] = [mixedLogs(t), scratch(t)]
  const args = [logs, '--keep', keep, '--json']
  const first = outputOf('native', args)
  assert.deepEqual([outputOf('wasm', args), outputOf('native', args)], [first, first])
})

test('cancelling rejects with the reason', { skip }, async (t) => {
  const controller = new AbortController()
  const onProgress = () => setImmediate(() => controller.abort(new Error('enough')))
  await assert.rejects(parse(projects(t, ...manySessions(100)), { signal: controller.signal, onProgress }), /enough/)
})

test('a panic is an error, and the process lives on', { skip }, (t) => {
  const library = { exports: {} }
  process.dlopen(library, ADDON)
  const { Engine, Linking, Task } = library.exports
  const main = shopSession()
  const file = { path: main.path, format: 0, group: 'one' }
  const order = (engine, it, bytes = new Uint8Array()) => JSON.parse(engine.order(JSON.stringify(it), bytes))
  const task = new Task(JSON.stringify({ kind: 'digest', ...file }))
  task.feed(readFileSync(join(projects(t, main), main.path)))
  const digest = task.finish()

  // The engine trusts what its own linking hands over, so some damage to that makes it panic.
  const failureWithDamage = (at) => {
    const engine = new Engine()
    order(engine, { open: { files: [file] } })
    const [{ id }] = order(engine, { takeJobs: { isLast: true } })
    const linking = new Linking(engine.takeBytes())
    linking.add(digest)
    const outcome = linking.finish()
    assert.ok(at < outcome.length, 'no damage made it panic')
    outcome[at] = 0x7f
    try {
      order(engine, { finishJob: { id } }, outcome)
      engine.refresh(1000)
    } catch (error) {
      return error.message
    }
  }
  let at = 0
  while (!failureWithDamage(at)?.startsWith('panic in sidetrace: index out of bounds')) at += 1
})

/** What only the wasm does in Node: it runs on workers, walks through `node:fs`, and has a memory of its own. */

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs, { rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import threads from 'node:worker_threads'
import { parse } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { inRoot, kinds, manySessions, projects, replace, scratch, shopSession } from '../support/node.js'

process.env.SIDETRACE_ENGINE = 'wasm'

test('cancelling rejects with the reason and ends every worker', async (t) => {
  const exits = []
  replace(
    t,
    threads,
    'Worker',
    (Worker) =>
      class extends Worker {
        constructor(...args) {
          super(...args)
          exits.push(new Promise((resolve) => this.once('exit', resolve)))
        }
      },
  )
  const folder = projects(t, ...manySessions(100))
  const controller = new AbortController()
  const onProgress = () => setImmediate(() => controller.abort(new Error('enough')))
  await assert.rejects(parse(folder, { signal: controller.signal, onProgress }), /enough/)
  await assert.rejects(parse(folder, { signal: controller.signal }), /enough/)
  assert.ok(exits.length > 0)
  const keepAlive = setInterval(() => {}, 100)
  await Promise.all(exits).finally(() => clearInterval(keepAlive))
})

test('a closed library lets go of its wasm, and an open one does not keep the process alive', (t) => {
  const script = `
    import { open } from 'sidetrace'
    const memories = []
    const { Instance } = WebAssembly
    WebAssembly.Instance = function (...args) {
      const instance = new Instance(...args)
      memories.push(new WeakRef(instance.exports.memory))
      return instance
    }
    const closed = await open(process.argv[1])
    await closed.ready
    const { length } = closed.sessions
    closed.close()
    for (let turn = 0; turn < 20; turn++) await new Promise((done) => setTimeout(done, 10, gc()))
    const freed = memories.map((memory) => !memory.deref())
    await (await open(process.argv[1])).ready
    console.log(length, closed.sessions.length, freed)`
  const args = ['--expose-gc', '--input-type=module', '-e', script, projects(t, shopSession())]
  const result = spawnSync(process.execPath, args, { cwd: inRoot(''), encoding: 'utf8', timeout: 120_000 })
  assert.deepEqual([result.stderr, result.stdout, result.status], ['', '1 1 [ true ]\n', 0])
})

test('a file that kills its worker costs only that file', async (t) => {
  const sessions = manySessions(20)
  const poison = sessions[7].dispatch('poison', { id: 'apoison' }).finish()
  replace(
    t,
    threads,
    'Worker',
    (Worker) =>
      class extends Worker {
        postMessage(batch) {
          if (!JSON.stringify(batch).includes('apoison.jsonl')) return super.postMessage(batch)
          // An empty batch first, so that it is known to have started.
          super.postMessage({ id: -1, jobs: [] })
          this.once('message', () => this.terminate())
        }
      },
  )
  const report = await parse(projects(t, ...sessions))
  assert.deepEqual(
    kinds(report).filter((kind) => kind.startsWith('unreadable')),
    [`unreadable-file agent-${poison.id}.jsonl`],
  )
  assert.deepEqual([report.usage.requests, report.isIncomplete, report.cost.isLowerBound], [20 * 8 + 1, true, true])
})

test('a trap costs only the file it happens in', async () => {
  const files = Object.entries(filesOf(...manySessions(3))).map(([path, text]) => new File([text], path))
  const trapping = new File(['{}\n'], 'p/trap.jsonl')
  trapping.arrayBuffer = () => Promise.reject(new WebAssembly.RuntimeError('unreachable'))
  const report = await parse([trapping, ...files])
  assert.deepEqual([kinds(report), report.usage.requests], [['unreadable-file trap.jsonl'], 24])
})

test('without workers everything is read on the calling thread', async (t) => {
  replace(
    t,
    threads,
    'Worker',
    () =>
      class {
        constructor() {
          throw new Error('not allowed')
        }
      },
  )
  assert.equal((await parse(projects(t, ...manySessions(20)))).usage.requests, 160)
})

test('a file that vanishes or shrinks after it was listed costs only itself', async (t) => {
  const [gone, shrunk, whole] = manySessions(3)
  const folder = projects(t, gone, shrunk, whole)
  const firstLines = Buffer.byteLength(`${shrunk.lines.slice(0, 4).join('\n')}\n`)
  replace(t, fs, 'statSync', (stat) => (path, options) => {
    const stats = stat(path, options)
    if (path.endsWith(gone.path)) rmSync(path)
    if (path.endsWith(shrunk.path)) truncateSync(path, firstLines)
    return stats
  })
  const report = await parse(folder)
  const requests = ({ sessionId }) => report.sessions.find(({ id }) => id === sessionId).usage.requests
  assert.deepEqual([gone, shrunk, whole].map(requests), [4, 5, 8])
  assert.deepEqual([kinds(report)[0], report.isIncomplete], [`unreadable-file ${gone.sessionId}.jsonl`, true])
})

test('a folder that cannot be listed is named', async (t) => {
  const folder = projects(t, shopSession({ folder: 'locked' }), shopSession())
  replace(t, fs, 'readdirSync', (list) => (path, options) => {
    if (path.endsWith('locked')) throw new Error(`EACCES: permission denied, scandir '${path}'`)
    return list(path, options)
  })
  const { diagnostics, usage, isIncomplete } = await parse(folder)
  const notes = diagnostics.map(({ path, message }) => [path, message])
  assert.deepEqual(
    [notes, usage.requests, isIncomplete],
    [[['projects/locked', 'It could not be opened: permission denied']], 8, true],
  )
})

test('running out of memory says what to do, and closes the library', (t) => {
  const main = session()
  for (let count = 0; count < 30_000; count++) main.tool('Bash', { command: `make target-${count}` })
  // The wasm may have 300 MB, and finds nearly all of them taken.
  const script = `
    import { open } from 'sidetrace'
    const { Instance } = WebAssembly
    WebAssembly.Instance = function (...args) {
      const instance = new Instance(...args)
      instance.exports.memory.grow(4500)
      return instance
    }
    const library = await open(process.argv[1])
    await library.ready.catch((error) => console.log(error.code, error.message))
    await Promise.resolve().then(library.report).catch((error) => console.log(error.code))`
  const args = ['--wasm-max-mem-pages=4800', '--input-type=module', '-e', script, projects(t, main)]
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: inRoot(''), encoding: 'utf8', timeout: 120_000 })
  assert.match(stdout + stderr, /^too-large These logs need more memory .* Open fewer at a time.*\ntoo-large\n$/)
})

test('files that are not logs are never touched', async (t) => {
  const others = ['settings.json', '.credentials.json', 'history.jsonl', 'todos/a.jsonl', 'projects/p/notes.json']
  const home = writeFolder(join(scratch(t), 'backup'), Object.fromEntries(others.map((path) => [path, '{}\n'])))
  writeFolder(join(home, 'projects'), shopSession().files())
  const touched = []
  replace(t, fs, 'statSync', (stat) => (path, options) => touched.push(path) && stat(path, options))
  const report = await parse(home)
  assert.equal(report.usage.requests, 8)
  assert.equal(touched.filter((path) => path.endsWith('.jsonl')).length, 3)
  assert.deepEqual(
    others.filter((other) => touched.includes(join(home, other))),
    [],
  )
})

test('more than 500,000 files are refused', async (t) => {
  const entry = (at) => ({ name: `${at}.jsonl`, isFile: () => true })
  replace(t, fs, 'readdirSync', () => () => Array.from({ length: 500_001 }, (_, at) => entry(at)))
  await assert.rejects(parse(scratch(t)), { code: 'too-large', message: /500,000/ })
})

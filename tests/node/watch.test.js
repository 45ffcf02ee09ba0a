import assert from 'node:assert/strict'
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { gzipSync } from 'node:zlib'
import { parse } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { agentOf, opened, projects, randomFrom, scratch, shopSession, startCli, until } from '../support/node.js'

const withoutLive = (report) => JSON.parse(JSON.stringify(report, (key, value) => (key === 'isLive' ? false : value)))

async function watched(t, folder) {
  const library = await opened(t, folder)
  library.watch()
  return library
}

async function catchesUp(library, folder) {
  const fresh = await parse(folder)
  await until(() => isDeepStrictEqual(withoutLive(library.report()), fresh))
}

test('a growing agent is live, a copied one is not, and new agents and sessions appear', async (t) => {
  const main = session().prompt('Go')
  const builder = main.dispatch('builder').tool('Read')
  const folder = projects(t, main)
  const library = await opened(t, folder)
  const stop = library.watch()
  const agent = (type) => library.sessions.map((it) => agentOf(it, type)).find(Boolean)

  const copied = session()
  copied.prompt('Long ago').dispatch('archivist').tool('Read')
  writeFolder(folder, copied.files())
  await until(() => agent('archivist')?.usage.requests === 1)
  assert.deepEqual([agent('archivist').isLive, agent('builder').isLive], [false, false])

  builder.tool('Bash').dispatch('tester').finish()
  writeFolder(folder, main.files())
  await until(() => agent('builder').isLive && agent('tester')?.status === 'completed')
  stop()
  assert.equal(agent('builder').isLive, false)
})

test('after any appends, cut anywhere, the report equals a fresh parse', async (t) => {
  const run = async (seed) => {
    const random = randomFrom(seed)
    const folder = join(scratch(t), 'projects')
    mkdirSync(folder)
    const library = await watched(t, folder)
    const damaged = shopSession().line('{"cut":"here').say('Später 🎁')
    const files = Object.entries(filesOf(shopSession(), damaged)).map(([path, text]) => [
      join(folder, path),
      Buffer.from(text),
    ])
    for (let step = 5; step > 0; step--) {
      for (const file of files.filter(() => step === 1 || random(3) > 0)) {
        const length = step === 1 ? file[1].length : random(file[1].length + 1)
        mkdirSync(dirname(file[0]), { recursive: true })
        appendFileSync(file[0], file[1].subarray(0, length))
        file[1] = file[1].subarray(length)
      }
      await catchesUp(library, folder)
    }
    assert.equal(library.report().usage.requests, 17)
  }
  await Promise.all([11, 222, 3333, 44_444, 555_555, 6_666_666].map(run))
})

test('a file that shrinks, is rewritten or is deleted starts over', async (t) => {
  const main = shopSession()
  const folder = projects(t, main)
  const library = await watched(t, folder)
  const path = join(folder, main.path)
  const other = shopSession({ id: main.sessionId })
  const changes = [
    () => writeFileSync(path, `${main.lines.slice(0, 4).join('\n')}\n`),
    () => writeFileSync(path, `${other.lines.join('\n')}\n`),
    () => writeFileSync(path, `${other.lines.join('\n').replaceAll('"output_tokens":200', '"output_tokens":300')}\n`),
    () => rmSync(path),
    () => rmSync(dirname(path), { recursive: true }),
  ]
  for (const change of changes) {
    change()
    await catchesUp(library, folder)
  }
  assert.deepEqual(library.sessions, [])
})

test('a file that has not changed is not read again, and one that has grown is read from where it was', async (t) => {
  const [main, other] = [shopSession().tool('Read', {}, { result: 'long '.repeat(1000) }), session().prompt('Go')]
  const folder = projects(t, main, other)
  const path = join(folder, main.path)
  const outputTokens = (library) => library.sessions.find(({ id }) => id === main.sessionId).usage.outputTokens
  utimesSync(path, 1e9, 1e9)
  const library = await opened(t, folder)
  const before = outputTokens(library)

  // A change to the middle that shows in neither size nor time is seen only by reading those bytes again.
  const lines = readFileSync(path, 'utf8').split('\n')
  const at = lines.findIndex((line) => line.includes('"Done."'))
  writeFileSync(path, lines.with(at, lines[at].replace('"output_tokens":', '"output_tokenz":')).join('\n'))
  utimesSync(path, 1e9, 1e9)
  library.watch()
  for (const requests of [1, 2]) {
    writeFolder(folder, other.say('Still here.').files())
    await until(() => library.sessions.find(({ id }) => id === other.sessionId).usage.requests === requests)
  }
  assert.equal(outputTokens(library), before)

  appendFileSync(path, `${main.say('More').lines.at(-1)}\n`)
  const added = JSON.parse(main.lines.at(-1)).message.usage.output_tokens
  await until(() => outputTokens(library) === before + added)
  assert.ok(outputTokens(await parse(folder)) < before + added)
})

test('an old session among many is noticed when it is resumed', async (t) => {
  const sessions = Array.from({ length: 300 }, () => session().prompt('Go').say('Done.'))
  const folder = projects(t, ...sessions)
  const library = await watched(t, folder)
  const untouched = library.sessions.find(({ id }) => id === sessions[1].sessionId)
  writeFolder(folder, sessions[0].say('Again.').files())
  await until(() => library.report().usage.requests === 301)
  assert.ok(library.sessions.includes(untouched))
})

test('files that cannot be opened again cannot be watched', async (t) => {
  const library = await opened(t, new File([session().prompt('Go').lines[0]], 'a.jsonl'))
  assert.equal(library.canWatch, false)
  assert.throws(() => library.watch(), { code: 'cannot-watch' })
})

test('--watch prints again when a log grows', async (t) => {
  const main = session().prompt('Go')
  const builder = main.dispatch('builder').tool('Read')
  const folder = projects(t, main)
  const [table, json] = [startCli(t, [folder, '--watch']), startCli(t, [folder, '--watch', '--json'])]
  await until(() => table.output.includes('unfinished') && json.output.endsWith('\n'))
  writeFolder(folder, builder.skill('money-rules').files())
  await until(() => /builder.*running.*money-rules/.test(table.output) && /money-rules.*\n$/.test(json.output))
  assert.equal(JSON.parse(json.output.trim().split('\n').at(-1)).usage.requests, 3)
})

test('a file that is replaced by a rename is read again, though its size and time are the same', async (t) => {
  const main = shopSession()
  const folder = projects(t, main)
  const [path, next] = [join(folder, main.path), join(scratch(t), 'next')]
  writeFileSync(next, readFileSync(path, 'utf8').replaceAll('Add gift wrapping', 'Add gift vouchers'))
  for (const file of [path, next]) utimesSync(file, 1e9, 1e9)
  const library = await watched(t, folder)
  renameSync(next, path)
  await until(() => library.sessions[0].title === 'Add gift vouchers')
})

test('an empty folder is followed, and a log that is packed or deleted is never called unreadable', async (t) => {
  const folder = scratch(t)
  const library = await watched(t, folder)
  const kinds = new Set()
  library.subscribe(() => library.report().diagnostics.map(({ kind }) => kinds.add(kind)))
  // Among many, the folders are not listed again at every poll.
  const others = Array.from({ length: 400 }, (_, at) => session({ folder: `p${at}` }).prompt('Go'))
  const main = session().prompt('Go').say('One.')
  writeFolder(folder, filesOf(main, ...others))
  await until(() => library.sessions.length === 401)
  writeFolder(folder, main.say('Two.').files())
  await until(() => library.report().usage.requests === 2)

  const path = join(folder, main.path)
  writeFileSync(`${path}.gz`, gzipSync(main.say('Three.').files()[main.path]))
  rmSync(path)
  await until(() => library.report().usage.requests === 3)
  rmSync(`${path}.gz`)
  await until(() => library.sessions.length === 400)
  assert.equal(kinds.has('unreadable-file'), false)
})

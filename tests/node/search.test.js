import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { agentOf, opened, projects } from '../support/node.js'

async function all(hits, found = []) {
  for await (const hit of hits) found.push(hit)
  return found
}

function sessions() {
  const older = session().prompt('Look around').tool('Grep', { pattern: 'x' }, { result: 'throttle.js' })
  older.dispatch('builder').finish('The "Throttle" is mended.')
  const newer = session().prompt('Is the throttle still stuck?').say('No.')
  return [older, session().prompt('Something else').say('Done.'), newer]
}

test('hits come by session, the conversation before tool output, and each opens its row', async (t) => {
  const [older, other, newer] = sessions()
  const library = await opened(t, projects(t, older, other, newer))
  const hits = await all(library.searchAll('THROTTLE'))
  const order = library.sessions.map(({ id }) => id).filter((id) => id !== other.sessionId)
  assert.deepEqual(
    hits.map(({ sessionId }) => sessionId).filter((id, at, ids) => id !== ids[at - 1]),
    order,
  )

  const builder = agentOf(library.session(older.sessionId), 'builder').id
  assert.deepEqual(
    hits.filter((hit) => hit.sessionId === older.sessionId).map(({ agentId, kind, tool }) => [agentId, kind, tool]),
    [
      [builder, 'text', null],
      ['main', 'tool', 'Grep'],
      ['main', 'tool', 'Agent'],
    ],
  )
  for (const hit of hits) {
    const transcript = await library.transcript(hit.sessionId, hit.agentId)
    const at = transcript.indexOf(hit.rowId)
    assert.equal(transcript.rows[at].timestamp, hit.timestamp)
    assert.ok(JSON.stringify(await transcript.read(at)).includes(hit.text))
  }
})

test('it keeps to the sessions given, and finds nothing in keys or for no text', async (t) => {
  const [older, other, newer] = sessions()
  const library = await opened(t, projects(t, older, other, newer))
  const hits = await all(library.searchAll('throttle', { sessionIds: [newer.sessionId, other.sessionId, 'nobody'] }))
  assert.deepEqual(
    hits.map(({ sessionId, before }) => [sessionId, before]),
    [[newer.sessionId, 'Is the ']],
  )
  assert.deepEqual([await all(library.searchAll('parentUuid')), await all(library.searchAll(''))], [[], []])
})

test('it can be cancelled or left, and ends when the library closes', async (t) => {
  const many = Array.from({ length: 700 }, () => session().prompt('Throttle'))
  const library = await opened(t, projects(t, ...many))
  const controller = new AbortController()
  const hits = library.searchAll('throttle', { signal: controller.signal })[Symbol.asyncIterator]()
  await hits.next()
  controller.abort()
  await assert.rejects(hits.next(), { name: 'AbortError' })

  for await (const _ of library.searchAll('throttle')) break
  assert.equal((await all(library.searchAll('throttle'))).length, 700)

  const pending = all(library.searchAll('throttle'))
  library.close()
  await assert.rejects(pending, { code: 'closed' })
})

test('a file that is gone costs only its own hits, and is named at the end', async (t) => {
  const [older, other, newer] = sessions()
  const folder = projects(t, older, other, newer)
  const library = await opened(t, folder)
  rmSync(join(folder, newer.path))
  const found = []
  const message = new RegExp(`Not everything was searched.*${newer.sessionId}`)
  await assert.rejects(all(library.searchAll('throttle'), found), { code: 'file-changed', message })
  assert.equal(found.length, 3)
})

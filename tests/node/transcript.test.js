import assert from 'node:assert/strict'
import { appendFileSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { agentOf, opened, projects, scratch, shopSession } from '../support/node.js'

async function all(hits) {
  const found = []
  for await (const hit of hits) found.push(hit)
  return found
}

test('a tool row carries its result, and its body is read on demand', async (t) => {
  const main = session().prompt('Fix it').think('Look first.')
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }
  main.tool('Edit', { file_path: 'a.js', old_string: 'one', new_string: 'two' }, { error: 'No match', seconds: 3 })
  main.tool('Read', { file_path: 'a.png' }, { result: [image] }).say('**Done**')
  const transcript = await (await opened(t, projects(t, main))).transcript(main.sessionId, 'main')
  assert.deepEqual(
    transcript.rows.map(({ kind, preview, durationMs, isError }) => [kind, preview, durationMs, isError]),
    [
      ['prompt', 'Fix it', null, false],
      ['thinking', 'Look first.', null, false],
      ['tool', 'a.js', 3000, true],
      ['tool', 'a.png', 1000, false],
      ['text', '**Done**', null, false],
    ],
  )
  assert.deepEqual(await transcript.read(2), {
    parts: [
      { type: 'plain', label: 'file_path', text: 'a.js' },
      { type: 'edit', before: 'one', after: 'two' },
    ],
    result: [{ type: 'plain', label: null, text: 'No match' }],
    raw: main.lines.slice(2, 4),
  })
  assert.deepEqual((await transcript.read(3)).result, [{ type: 'image', mediaType: 'image/png', base64: 'AAAA' }])
})

test('every row that the report names is in its transcript', async (t) => {
  const library = await opened(t, projects(t, shopSession().compact().say('More.')))
  const [{ id, agents, findings }] = library.sessions
  let count = 0
  for (const agent of agents) {
    const transcript = await library.transcript(id, agent.id)
    const own = findings.filter(({ agentId }) => agentId === agent.id)
    const named = [agent.prompt, agent.result, agent.skills, agent.marks, agent.context.compactions, own].flat()
    for (const rowId of [...named.map((it) => it?.rowId), ...agent.toolCalls.map((call) => call.id)].filter(Boolean)) {
      assert.notEqual(transcript.indexOf(rowId), -1, `${agent.id} ${rowId}`)
      count++
    }
  }
  assert.ok(count >= 15)
})

test('bodies are found again in a UTF-16 file and on a shared line', async (t) => {
  const main = session().prompt('Café?').say('Oui 🎁')
  const folder = scratch(t)
  for (const bytes of [Buffer.from(`\ufeff${main.lines.join('\r\n')}\r\n`, 'utf16le'), main.lines.join('')]) {
    writeFileSync(join(folder, 'chat.jsonl'), bytes)
    const transcript = await (await opened(t, folder)).transcript(main.sessionId, 'main')
    assert.deepEqual((await transcript.read(1)).parts, [{ type: 'markdown', text: 'Oui 🎁' }])
  }
})

test('a row still reads after an append, and says so after a rewrite', async (t) => {
  const main = session().prompt('One').say('Two')
  const folder = projects(t, main)
  const transcript = await (await opened(t, folder)).transcript(main.sessionId, 'main')
  writeFolder(folder, main.say('Three').files())
  assert.equal((await transcript.read(1)).parts[0].text, 'Two')
  writeFileSync(join(folder, main.path), session().prompt('Uno').say('Dos').lines.join('\n'))
  await assert.rejects(transcript.read(1), { code: 'file-changed' })
})

test('search finds decoded text in any case across agents, and can be cancelled', async (t) => {
  const main = shopSession().say('The TOTAL is "Été".')
  const library = await opened(t, projects(t, main))
  const search = (text, options) => all(library.search(main.sessionId, text, options))
  const hits = await search('total')
  const reviewer = agentOf(library.sessions[0], 'reviewer').id
  assert.deepEqual(
    hits.map(({ agentId, before, text, after }) => [agentId, before, text, after]),
    [
      ['main', 'The ', 'TOTAL', ' is "Été".'],
      [reviewer, 'const ', 'total', ' = 0'],
    ],
  )
  assert.notEqual((await library.transcript(main.sessionId, reviewer)).indexOf(hits[1].rowId), -1)
  assert.deepEqual([(await search('"éTÉ"')).length, (await search('parentUuid')).length], [1, 0])
  await assert.rejects(search('total', { signal: AbortSignal.abort() }), { name: 'AbortError' })
  await assert.rejects(library.transcript(main.sessionId, 'nobody'), { code: 'not-found' })
})

test("a teammate's message is shown without its wrapper", async (t) => {
  const main = session().prompt('<teammate-message teammate_id="tables" color="blue">\n**Ready**\n</teammate-message>')
  const transcript = await (await opened(t, projects(t, main))).transcript(main.sessionId, 'main')
  assert.equal(transcript.rows[0].label, 'tables')
  assert.deepEqual((await transcript.read(0)).parts, [{ type: 'markdown', text: '**Ready**' }])
})

test('a record beyond 4 GiB is counted and read again, and the overlong line before it is skipped', async (t) => {
  const main = session().prompt('Go')
  const folder = projects(t, main)
  // A hole takes no room on disk.
  truncateSync(join(folder, main.path), 2 ** 32 + 5)
  appendFileSync(join(folder, main.path), `\n${main.say('Far out.').lines.at(-1)}\n`)
  const library = await opened(t, folder)
  const { usage, diagnostics } = library.report()
  assert.deepEqual([usage.requests, diagnostics.map(({ kind, line }) => `${kind}:${line}`)], [1, ['line-too-long:2']])
  const transcript = await library.transcript(main.sessionId, 'main')
  assert.equal((await transcript.read(1)).parts[0].text, 'Far out.')
})

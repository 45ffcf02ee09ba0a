import assert from 'node:assert/strict'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { open, parse } from 'sidetrace'
import { filesOf, session } from '../../www/demo/transcript.js'
import { writeFolder } from '../support/folder.js'
import { opened, projects, scratch, shopSession, until } from '../support/node.js'

const asFile = (report, name = 'report.json') => new File([JSON.stringify(report)], name)
const damaged = () => shopSession().line('{"type":"user","mess').say('After.')

test('a summary has what a list shows, and stays the same object until its session changes', async (t) => {
  const [main, other] = [shopSession({ startedAt: '2026-12-02T09:00:00Z' }), shopSession()]
  const logs = projects(t, main, other)
  const library = await opened(t, logs)
  const [summary, still] = library.summaries
  const whole = library.session(summary.id)
  for (const key of ['id', 'format', 'title', 'project', 'startedAt', 'endedAt', 'usage', 'cost']) {
    assert.deepEqual(summary[key], whole[key])
  }
  assert.deepEqual(
    [summary.agents, summary.agentTypes, summary.result, summary.errors, summary.hasTranscripts, summary.isSaved],
    [3, ['builder', 'main', 'reviewer'], 'Done.', 1, true, false],
  )
  assert.deepEqual(summary.skills[0], { skill: 'changelog', agentType: 'main', source: 'typed', ok: true, uses: 1 })
  assert.deepEqual([library.sessions[0] === whole, library.session('none')], [true, undefined])
  assert.deepEqual({ ...library.totals(), sessions: library.sessions }, library.report())

  writeFolder(logs, main.say('More.').files())
  await library.add(logs)
  assert.deepEqual([library.summaries[0].usage.requests, library.summaries[1] === still], [9, true])
})

test('without text, the figures and ids stay and the words go', async (t) => {
  const main = shopSession({ id: 'secret-plan' })
  const library = await opened(t, projects(t, main))
  const { withoutText: view } = library
  const shown = [view.summaries, view.session('secret-plan'), view.totals(), view.overview(), view.profile()]
  assert.doesNotMatch(JSON.stringify(shown), /gift|cart|\/home\/dev/)
  assert.deepEqual([view.summaries[0].id, view.totals().cost], ['secret-plan', library.totals().cost])
  assert.deepEqual([view.name('reviewer'), view.name('/home/dev/x y') === '/home/dev/x y'], ['reviewer', false])
})

test('an export in pieces is the export, and a failure to write one reaches the caller', async (t) => {
  const main = session()
  for (let count = 0; count < 3000; count++) main.tool('Bash', { command: `echo "<é ${count} 日本語日本語日本語"` })
  const library = await opened(t, projects(t, main))
  for (const format of ['json', 'html']) {
    const pieces = []
    library.exportTo((piece) => pieces.push(piece), format, { includeText: true })
    assert.ok(pieces.length > 2)
    assert.equal(Buffer.concat(pieces).toString(), library.export(format, { includeText: true }))
    assert.deepEqual((await parse(new File(pieces, `saved.${format}`))).sessions, library.sessions)
  }
  assert.throws(() => library.exportTo(() => assert.fail('disk full'), 'json'), /disk full/)
  assert.equal(library.totals().usage.requests, 3000)
})

test('a file that completes an open folder is added to it', async (t) => {
  const main = shopSession()
  const logs = projects(t, main)
  const library = await opened(t, join(logs, main.path.replace('.jsonl', '')))
  await library.add(join(logs, main.path))
  const { usage, diagnostics } = library.totals()
  assert.deepEqual([usage.requests, diagnostics, library.summaries.length], [8, [], 1])
})

test('adding the open folder brings it up to date, and another of its name goes beside it', async (t) => {
  const [kept, deleted, beside] = [shopSession(), shopSession(), shopSession()]
  const logs = projects(t, kept, deleted)
  const library = await opened(t, logs)
  for (const path of Object.keys(deleted.files())) rmSync(join(logs, path))
  await library.add(writeFolder(logs, kept.say('More.').files()))
  assert.deepEqual(library.report(), await parse(logs))

  library.watch()
  const other = projects(t, beside)
  await library.add(other)
  assert.deepEqual(library.report(), await parse([logs, other]))
  writeFolder(other, beside.say('More.').files())
  await until(() => library.totals().usage.requests === 18)
})

test('an add that fails or is cancelled changes nothing', async (t) => {
  const library = await opened(t, projects(t, shopSession()))
  const before = library.report()
  const junk = writeFolder(scratch(t), { 'data.jsonl': '{"a":1}\n' })
  await assert.rejects(library.add(junk), { code: 'no-logs', message: /~\/\.claude\/projects/ })
  await assert.rejects(library.add(new File(['{"schemaVersion":1,'], 'cut.json')), /cut\.json: .*cut short/)
  await assert.rejects(library.add('no/such/folder'), { code: 'not-found' })
  const controller = new AbortController()
  const onProgress = ({ filesRead }) => filesRead > 0 && controller.abort(new Error('enough'))
  const many = projects(t, ...Array.from({ length: 200 }, () => shopSession()))
  await assert.rejects(library.add(many, { signal: controller.signal, onProgress }), /enough/)
  assert.deepEqual(library.report(), before)
})

test('an add that is cancelled at its last report of progress changes nothing', async (t) => {
  const library = await opened(t, projects(t, shopSession()))
  const before = library.report()
  const controller = new AbortController()
  const onProgress = ({ filesRead, filesTotal }) =>
    filesRead > 0 && filesRead === filesTotal && controller.abort(new Error('enough'))
  await assert.rejects(library.add(projects(t, shopSession()), { signal: controller.signal, onProgress }), /enough/)
  assert.deepEqual(library.report(), before)
})

test('a saved report opens whatever the order of its keys', async (t) => {
  const report = await parse(projects(t, damaged()))
  for (const key of [...Object.keys(report), 'comment']) {
    assert.deepEqual(await parse(asFile({ [key]: report[key] ?? 'mine', ...report })), report, key)
  }
})

test('a selection from a saved report has only its own damage', async (t) => {
  const [whole, broken] = [shopSession(), damaged()]
  const library = await opened(t, asFile(await parse(projects(t, whole, broken))))
  const damage = ({ sessionId }) => {
    const { isIncomplete, cost, diagnostics } = library.totals({ sessionIds: [sessionId] })
    return [isIncomplete, cost.isLowerBound, diagnostics.length]
  }
  assert.deepEqual(
    [damage(whole), damage(broken)],
    [
      [false, false, 0],
      [true, true, 1],
    ],
  )
  assert.deepEqual(
    library.summaries.map((it) => [it.isSaved, it.hasTranscripts]),
    [
      [true, false],
      [true, false],
    ],
  )
})

test('a saved report beside its logs, some of them or a copy of itself, counts once', async (t) => {
  const [first, second] = [damaged(), damaged()]
  const logs = projects(t, first, second)
  const report = await parse(logs)
  for (const other of [logs, projects(t, first), asFile(report, 'copy.json')]) {
    assert.deepEqual(await parse([other, asFile(report)]), report)
  }
})

test('a point of compaction is shared within a project, and taken back when its session goes', async (t) => {
  const model = 'claude-opus-4-6'
  const compacted = session({ model }).prompt('Go').say('Full.', { grow: 150_000 }).compact().say('On.')
  const [near, elsewhere] = ['/home/dev/shop', '/home/dev/blog'].map((cwd) =>
    session({ model, cwd }).prompt('Go').say('Hi.'),
  )
  const logs = writeFolder(join(scratch(t), 'projects'), filesOf(compacted, near, elsewhere))
  const library = await opened(t, logs)
  const sources = () =>
    [near, elsewhere].map(({ sessionId }) => library.session(sessionId).agents[0].context.windowSource)
  assert.deepEqual(sources(), ['shared-compaction', 'model-table'])
  writeFileSync(join(logs, compacted.path), '')
  await library.add(logs)
  assert.deepEqual(sources(), ['model-table', 'model-table'])
})

test('a report opens whole though a later release gave it values of its own', async (t) => {
  const report = await parse(projects(t, shopSession()))
  const [saved] = report.sessions
  const later = { ...saved, format: 'later', findings: saved.findings.map((it) => ({ ...it, kind: 'later' })) }
  const { sessions, usage } = await parse(asFile({ ...report, sessions: [later] }))
  assert.deepEqual([sessions[0].format, usage], ['unrecognised', report.usage])
})

test('a settings error names its key', async () => {
  const settings = { prices: { 'my-model': { input: '3', output: 15 } } }
  await assert.rejects(open([], { settings }), {
    code: 'bad-settings',
    message: /prices\.my-model\.input: invalid type/,
  })
})

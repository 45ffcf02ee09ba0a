/** Logs that are deleted, moved or emptied in part, met by a library that has lost its cache as after an update. */

import assert from 'node:assert/strict'
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { cli, inRoot, opened, projects, scratch, shopSession } from '../support/node.js'
import { codexFiles, codexReviewFiles } from '../support/programs.js'

const figures = ({ usage, cost, sessions }) => [usage, cost.usd.toFixed(9), sessions.map((it) => it.agents.length)]

/** Keeps `logs`, lets `change` alter them, and expects the same figures of what it returns, then of the library alone. */
async function assertLosesNothing(t, logs, change) {
  const keep = scratch(t)
  const before = figures(await parse(logs, { keep }))
  const reopened = change() ?? logs
  for (const input of [reopened, reopened, []]) {
    rmSync(join(keep, 'cache'), { recursive: true })
    assert.deepEqual(figures(await parse(input, { keep })), before)
  }
}

function codexHome(t, files = codexFiles()) {
  const home = writeFolder(scratch(t), files)
  const [parent, child] = Object.keys(files).map((path) => join(home, path))
  return { logs: join(home, '.codex'), parent, child }
}

for (const [kind, files] of Object.entries({ subagent: codexFiles(), review: codexReviewFiles() })) {
  test(`a Codex ${kind} counts once when its parent's rollout is deleted and another level is opened`, (t) => {
    const { logs, parent } = codexHome(t, files)
    return assertLosesNothing(t, logs, () => {
      rmSync(parent)
      return join(logs, 'sessions')
    })
  })

  test(`a Codex ${kind} counts once when it is archived without its parent`, (t) => {
    const { logs, parent, child } = codexHome(t, files)
    return assertLosesNothing(t, logs, () => {
      rmSync(parent)
      mkdirSync(join(logs, 'archived_sessions'))
      renameSync(child, join(logs, 'archived_sessions', basename(child)))
    })
  })

  for (const which of ['parent', 'child']) {
    test(`a Codex ${kind} adds no session when the ${which}'s rollout is cut to one line`, (t) => {
      const home = codexHome(t, files)
      const firstLine = `${readFileSync(home[which], 'utf8').split('\n')[0]}\n`
      return assertLosesNothing(t, home.logs, () => writeFileSync(home[which], firstLine))
    })
  }
}

for (const content of ['', '{}', '{"meta":']) {
  test(`a MassGen run keeps its cost when every status.json becomes "${content}"`, (t) => {
    const logs = join(scratch(t), '.massgen')
    cpSync(inRoot('tests/fixtures/massgen/.massgen'), logs, { recursive: true })
    const statuses = readdirSync(logs, { recursive: true }).filter((path) => basename(path) === 'status.json')
    assert.ok(statuses.length > 0)
    return assertLosesNothing(t, logs, () => {
      for (const path of statuses) writeFileSync(join(logs, path), content)
    })
  })
}

const DAMAGES = { cut: (bytes) => bytes.subarray(0, 500), overwritten: (bytes) => bytes.fill(0, 100, 200) }

for (const [name, damage] of Object.entries(DAMAGES)) {
  test(`a list repairs a record that was ${name} while its logs are there, and names it when they are not`, async (t) => {
    const [logs, keep] = [projects(t, shopSession()), scratch(t)]
    const before = figures(await parse(logs, { keep }))
    const damageRecord = () => {
      const path = join(keep, 'history', readdirSync(join(keep, 'history'))[0])
      writeFileSync(path, damage(readFileSync(path)))
    }
    damageRecord()
    assert.equal(cli([logs, '--keep', keep, '--list']).status, 0)
    rmSync(join(keep, 'cache'), { recursive: true })
    assert.deepEqual(figures(await parse([], { keep })), before)

    damageRecord()
    assert.match(cli(['--keep', keep, '--list']).stderr, /record of the kept library is damaged/)
  })
}

test('a list finds damage that left no trace in the size or the time, once the index is a day old', async (t) => {
  const [logs, keep] = [projects(t, shopSession()), scratch(t)]
  const before = figures(await parse(logs, { keep }))
  const record = join(keep, 'history', readdirSync(join(keep, 'history'))[0])
  writeFileSync(record, DAMAGES.overwritten(readFileSync(record)))
  utimesSync(record, 1.7e9, 1.7e9)
  utimesSync(join(keep, 'cache/index.index'), 1.71e9, 1.71e9)
  assert.equal(cli([logs, '--keep', keep, '--list']).status, 0)
  assert.deepEqual(figures(await parse([], { keep })), before)
})

test('a session of a folder that was not opened is not called gone', async (t) => {
  const [gone, there, keep] = [shopSession(), shopSession(), scratch(t)]
  const logs = projects(t, gone, there)
  await parse(logs, { keep })
  rmSync(join(logs, gone.path))
  rmSync(join(logs, gone.path.replace('.jsonl', '')), { recursive: true })
  await parse(logs, { keep })
  const { summaries } = await opened(t, codexHome(t).logs, { keep })
  const marks = ({ sessionId }) =>
    summaries.filter(({ id }) => id === sessionId).map((it) => [it.isKeptOnly, it.isNotOpened])
  assert.deepEqual([gone, there].flatMap(marks), [
    [true, false],
    [false, true],
  ])
})

test("a colleague's folder of the same name says nothing of your logs, nor yours of theirs", async (t) => {
  const [gone, there] = [shopSession({ cwd: '/home/dev/old' }), shopSession()]
  const theirs = shopSession({ cwd: 'C:\\Users\\lee\\shop' })
  const [logs, keep] = [projects(t, gone, there), scratch(t)]
  const marksAfter = async (folder) => {
    await parse(folder, { keep })
    const { summaries } = await opened(t, folder, { keep })
    const mark = ({ isKeptOnly, isNotOpened }) => (isKeptOnly ? 'gone' : isNotOpened ? 'not opened' : 'open')
    return [gone, there, theirs].map(({ sessionId }) => mark(summaries.find(({ id }) => id === sessionId)))
  }
  await parse(logs, { keep })
  assert.deepEqual(await marksAfter(projects(t, theirs)), ['not opened', 'not opened', 'open'])
  rmSync(join(logs, '-home-dev-old'), { recursive: true })
  assert.deepEqual(await marksAfter(logs), ['gone', 'open', 'not opened'])
})

test('a main log is completed by its folder', async (t) => {
  const main = shopSession()
  const logs = projects(t, main)
  const library = await opened(t, join(logs, main.path))
  assert.ok(library.totals().cost.isLowerBound)
  await library.add(join(logs, main.path.replace('.jsonl', '')))
  assert.deepEqual(figures(library.report()), figures(await parse(logs)))
})

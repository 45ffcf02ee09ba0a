/** What is kept must be on the disk by the time that the logs may go. */

import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { writeFolder } from '../support/folder.js'
import { projects, replace, scratch, shopSession, startCli, until } from '../support/node.js'

const skip = process.platform === 'win32'

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  test(`--watch --keep stores the latest lines on ${signal}`, { skip }, async (t) => {
    const main = shopSession()
    const [logs, keep] = [projects(t, main), scratch(t)]
    const watching = startCli(t, [logs, '--watch', '--keep', keep, '--list'])
    await until(() => watching.output.includes('gift'))
    writeFolder(logs, main.say('More.').files())
    watching.kill(signal)
    assert.deepEqual(await once(watching, 'exit'), [null, signal])
    assert.equal((await parse([], { keep })).usage.requests, 9)
  })
}

test('a record is flushed before it is named, and its folders before an earlier one goes', { skip }, async (t) => {
  const main = shopSession()
  const [logs, base] = [projects(t, main), scratch(t)]
  const [keep, history] = [join(base, 'new/kept'), join(base, 'new/kept/history')]
  const [paths, steps] = [new Map(), []]
  const isRecord = (path) => path.startsWith(join(history, '/'))
  replace(t, fs, 'openSync', (open) => (path, ...rest) => {
    const descriptor = open(path, ...rest)
    paths.set(descriptor, path)
    return descriptor
  })
  replace(t, fs, 'fsyncSync', () => (descriptor) => {
    steps.push(isRecord(paths.get(descriptor)) ? 'flush record' : paths.get(descriptor))
  })
  for (const name of ['renameSync', 'rmSync']) {
    replace(t, fs, name, (act) => (path, more) => {
      if (isRecord(path)) steps.push(name)
      act(path, more)
    })
  }
  await parse(logs, { keep })
  assert.deepEqual([...new Set(steps)], [base, join(base, 'new'), keep, 'flush record', 'renameSync', history])

  steps.length = 0
  writeFolder(logs, main.say('More.').files())
  await parse(logs, { keep })
  assert.deepEqual(steps, ['flush record', 'renameSync', history, 'rmSync'])
})

/** The folders that 9e29f3c kept. Its reports and pages are tested with the crate, and its database in the browser. */

import assert from 'node:assert/strict'
import { cpSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { parse } from 'sidetrace'
import { asThen, withoutPaths } from '../support/figures.js'
import { inRoot, scratch } from '../support/node.js'

const fixture = (name) => inRoot(`tests/fixtures/saved/9e29f3c/${name}`)
const read = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'))

function copyOf(t, name) {
  const keep = scratch(t)
  cpSync(fixture(name), keep, { recursive: true })
  return keep
}

const costs = ({ sessions }) => sessions.map(({ id, cost }) => [id, cost.usd.toFixed(9), cost.unpricedModels])

test('a kept folder opens with every figure, the first time and after it was stored again', async (t) => {
  const keep = copyOf(t, 'kept')
  const then = read('report.json').sessions
  for (const _ of ['first', 'again']) {
    const { sessions } = await parse([], { keep })
    assert.deepEqual(withoutPaths(asThen(sessions, then)), withoutPaths(then))
  }
})

test('a kept folder follows new prices, and forgets one that was typed once', async (t) => {
  const logs = [fixture('logs'), inRoot('tests/fixtures/massgen')]
  const settings = read('trial-price.json')
  assert.deepEqual(
    costs(await parse([], { keep: copyOf(t, 'kept'), settings })),
    costs(await parse(logs, { settings })),
  )
  const atListPrices = await parse([], { keep: copyOf(t, 'kept-at-trial-price') })
  assert.deepEqual(costs(atListPrices), costs(await parse(fixture('logs/claude'))))
})

/** A list skips the profiles that cannot change it, so its counts must still be those of the whole report. */

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { session } from '../../www/demo/transcript.js'
import { cli, projects } from '../support/node.js'

const SIZES = Array.from({ length: 20 }, (_, at) => 40_000 * (at + 1))

function lostCache(tokens) {
  const main = session().prompt('Go').say('Reading.', { grow: tokens })
  return main.say('Back.', { isCacheLost: true, grow: 150_000 }).say('Done.', { output: 60_000 })
}

function reloaded(tokens) {
  const body = 'Keep amounts in whole cents. '.repeat(tokens / 20)
  const main = session({ billing: { startTokens: 15_000 } }).prompt('Go')
  return main.skill('money', { body }).say('Done.').prompt('Again').skill('money', { body }).say('Done.')
}

function lostInAgents(tokens) {
  const main = session().prompt('Go')
  for (const isCacheLost of [true, false, true]) {
    const agent = main.dispatch('reviewer').say('Reading.', { grow: tokens / 4 })
    agent.say('Back.', { isCacheLost }).finish('Fine.')
  }
  return main.say('Done.', { output: 60_000 })
}

const WASTE = [
  ['cache-rebuild', 'main', lostCache],
  ['cache-rebuild', 'some of the agents', lostInAgents],
  ['skill-repeated', 'main', reloaded],
]

for (const [kind, where, invent] of WASTE) {
  test(`a list counts ${kind} in ${where} on either side of its threshold`, (t) => {
    const logs = projects(t, ...SIZES.map(invent))
    const { sessions } = JSON.parse(cli([logs, '--json']).stdout)
    const { summaries } = JSON.parse(cli([logs, '--list', '--json']).stdout)
    const found = sessions.filter(({ findings }) => findings.some((finding) => finding.kind === kind))
    assert.ok(found.length > 0 && found.length < SIZES.length, `${found.length} have it`)
    assert.deepEqual(
      summaries.map(({ id, warnings }) => [id, warnings]),
      sessions.map(({ id, findings }) => [id, findings.filter(({ severity }) => severity === 'warning').length]),
    )
  })
}

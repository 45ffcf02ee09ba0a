/**
 * What was released is a promise: all that `public-api.txt` records must still hold, whatever has been added since.
 * `tests/released_api.rs` checks its Rust section.
 */

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeFolder } from '../support/folder.js'
import { cli, inRoot, opened, projects, scratch, shopSession } from '../support/node.js'

const read = (path) => readFileSync(inRoot(path), 'utf8').replaceAll('\r\n', '\n')
const released = Object.fromEntries(
  [...read('tests/fixtures/public-api.txt').matchAll(/^# (.+)\n((?:.+\n)+)/gm)].map(([, title, text]) => [
    title,
    text.trim(),
  ]),
)

/** `found` without the keys that have been added to it. */
function releasedPart(found, recorded) {
  if (recorded?.constructor !== Object || found?.constructor !== Object) return found
  return Object.fromEntries(Object.keys(recorded).map((key) => [key, releasedPart(found[key], recorded[key])]))
}

function assertHolds(found, section) {
  const recorded = JSON.parse(released[section])
  assert.deepEqual(releasedPart(found, recorded), recorded)
}

test('the record has no section that goes unchecked', () => {
  assert.deepEqual(Object.keys(released), [
    'Entries',
    'Values in Node',
    'Values in a browser',
    'Commands and flags',
    'Status line',
    'CSV columns',
    'Types',
    'Rust',
  ])
})

test('the released entries and values are there', async () => {
  assertHolds(JSON.parse(read('package.json')), 'Entries')
  for (const [section, entry] of [
    ['Values in Node', 'sidetrace'],
    ['Values in a browser', '../../dist/browser/index.js'],
  ]) {
    const values = await import(entry)
    for (const name of released[section].split(' ')) assert.equal(typeof values[name], 'function', name)
  }
})

test('the released commands and flags are in the help, and each flag is taken', (t) => {
  const [help, usages] = [cli(['--help']).stdout, released['Commands and flags'].split('\n')]
  for (const usage of usages) assert.ok(help.includes(` ${usage} `), usage)
  const [cwd, main] = [writeFolder(scratch(t), { 'settings.json': '{}' }), shopSession()]
  const logs = projects(t, main)
  for (const [flag, value] of usages.filter((usage) => usage.startsWith('--')).map((usage) => usage.split(' '))) {
    const example = { ID: main.sessionId, TOKENS: '200k', FILE: `${flag.slice(2)}.json` }[value] ?? []
    // --watch never ends, so it is given no logs: a known flag fails with 1 there, and an unknown one with 2.
    const [path, status] = flag === '--watch' ? ['missing', 1] : [logs, 0]
    assert.equal(cli([path, flag].concat(example), { cwd }).status, status, flag)
  }
})

test("the status line's JSON has the released keys", () => {
  assertHolds(JSON.parse(cli(['statusline', '--json'], { input: '{}' }).stdout), 'Status line')
})

test('the released CSV columns keep their places', async (t) => {
  const library = await opened(t, projects(t, shopSession()))
  const [agents, skills] = released['CSV columns'].split('\n').map((line) => line.split(','))
  for (const [format, columns] of Object.entries({ 'agents-csv': agents, 'skills-csv': skills }))
    assert.deepEqual(library.export(format).slice(1).split('\r')[0].split(',').slice(0, columns.length), columns)
})

/** The caller makes these, so every released value must still be taken. */
const GIVEN_BY_CALLER = ['Options', 'OverviewOptions', 'ExportOptions', 'Settings', 'Price']

/**
 * Has the compiler compare each declaration with the package's, and gives its complaints. The names inside a released
 * declaration mean today's types, which have a check of their own, so that a union may grow.
 */
function typeErrors(t, record) {
  const declarations = [
    ...record.matchAll(/^export (?:declare )?(type|interface|function|class) (\w+)(.*(?:\n[ }].*)*)/gm),
  ]
  assert.equal(declarations.length, record.match(/^export (?!\*|type \*)/gm).length)
  const checks = declarations.map(([, kind, name, rest]) => {
    const [now, then] = [name, `Released${name}`]
    const fits = (from, to) => `{ const check: ${to} = null as unknown as ${from} }`
    const isChoice = kind === 'type' && (!rest.startsWith(' = {') || rest.includes('} | {'))
    const declaration = `declare ${kind} ${then}${rest}`
    if (kind === 'function' || kind === 'class') return [declaration, fits(`typeof ${now}`, `typeof ${then}`)]
    if (isChoice) return [declaration, fits(then, now)]
    const members = fits(`keyof ${then}`, `keyof ${now}`)
    return [declaration, members, GIVEN_BY_CALLER.includes(name) ? fits(then, now) : fits(now, then)]
  })
  const names = declarations.map(([, , name]) => name).join(', ')
  const source = [`import type { ${names} } from 'sidetrace'`, ...checks.flat()].join('\n')
  const cwd = writeFolder(scratch(t), { 'check.mts': source })
  mkdirSync(join(cwd, 'node_modules'))
  symlinkSync(inRoot(''), join(cwd, 'node_modules/sidetrace'), 'junction')
  const flags = ['--strict', '--noEmit', '--target', 'es2022', '--module', 'nodenext', 'check.mts']
  const tsc = [inRoot('node_modules/typescript/bin/tsc'), ...flags]
  const { status, stdout, stderr } = spawnSync(process.execPath, tsc, { cwd, encoding: 'utf8' })
  return status === 0 ? [] : (stdout + stderr).trim().split(/\n(?=\S)/)
}

test('the released types still hold', (t) => assert.deepEqual(typeErrors(t, released.Types), []))

test('the check of types notices a lost field, a lost choice, a lost option and a changed type', (t) => {
  const record = released.Types.replace('export type Agent = {', '$&\n    lost: string;')
    .replace('export type Status = ', '$&"lost" | ')
    .replace('export interface Options {', '$&\n    lost?: string;')
    .replace('    pricesDate: string;', '    pricesDate: number;')
  const errors = typeErrors(t, record).join('\n')
  for (const name of [/ReleasedAgent/, /ReleasedStatus/, /ReleasedOptions/, /ReleasedReport/])
    assert.match(errors, name)
})

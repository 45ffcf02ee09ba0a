import assert from 'node:assert/strict'
import { test } from 'node:test'
import { build } from 'esbuild'
import { inRoot } from '../support/node.js'

const { outputFiles } = await build({
  entryPoints: [inRoot('js/display/index.ts')],
  bundle: true,
  format: 'esm',
  write: false,
})
const { costText, cutMiddle, readSpan, readWindow, relativePath } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
)

test('a path is shown from its project, and only if it is inside it', () => {
  for (const [path, project, shown] of [
    ['/home/a/shop/src/cart.js', '/home/a/shop', 'src/cart.js'],
    ['/home/a/shop/src/cart.js', '/home/a/shop/', 'src/cart.js'],
    ['/home/a/shop', '/home/a/shop', '.'],
    ['/home/a/shop-2/cart.js', '/home/a/shop', '/home/a/shop-2/cart.js'],
    ['/home/a/Shop/cart.js', '/home/a/shop', '/home/a/Shop/cart.js'],
    ['c:/Users/a/shop/src/cart.js', 'C:\\Users\\a\\shop', 'src/cart.js'],
    ['/etc/hosts', '/', '/etc/hosts'],
    ['/etc/hosts', null, '/etc/hosts'],
  ])
    assert.equal(relativePath(path, project), shown)
})

test('a long path loses its middle, and keeps its last name and whole characters', () => {
  assert.equal(cutMiddle('src/cart.js', 11), 'src/cart.js')
  assert.equal(cutMiddle('packages/shop/src/checkout/gift-wrapping.test.js', 30), 'package…/gift-wrapping.test.js')
  assert.equal(cutMiddle('abcdefghijklmnop', 7), 'abc…nop')
  assert.equal(cutMiddle('😀'.repeat(9), 5), '😀😀…😀😀')
})

test('a cost says how sure it is', () => {
  const cost = (usd, isLowerBound, ...unpricedModels) => costText({ usd, isLowerBound, unpricedModels })
  assert.deepEqual(
    [cost(1.5, false), cost(1.5, true), cost(1.5, false, 'm'), cost(0, true, 'm'), cost(0, true), cost(0, false)],
    ['$1.50', '≥$1.50', '≥$1.50', 'unpriced', '–', '$0.00'],
  )
  assert.equal(cost(0.0004, true), '≥$0.0004')
})

test('a window is read however its digits are grouped, and a slip for thousands is refused', () => {
  for (const typed of ['200k', '200K', '200000', '200,000', '200.000', '200 000', '200_000', '0.2m', '200k tokens'])
    assert.equal(readWindow(typed), 200_000, typed)
  for (const typed of ['200', '1', '0', '-200k', '200g', '']) assert.throws(() => readWindow(typed), Error, typed)
})

test('a time is read as people and other programs write it', () => {
  for (const [typed, meant] of [
    ['2026-03-01 9:30', '2026-03-01T09:30'],
    ['2026-3-1T9:30:05', '2026-03-01T09:30:05'],
    [' 2026/03/01,  9:30\u202fPM ', '2026-03-01T21:30'],
    ['2026-03-01 12am', '2026-03-01T00:00'],
    ['2026-03-01 09:30:00 +0200', '2026-03-01T07:30Z'],
    ['2026-03-01 9:30 UTC', '2026-03-01T09:30Z'],
    ['2026-03-01T09:30:00.250Z', '2026-03-01T09:30:00.250Z'],
  ])
    assert.deepEqual(readSpan(typed), { start: Date.parse(meant), end: Date.parse(meant) }, typed)
  for (const typed of ['2026-02-30', '2026-03-01 25:00', '2026-03-01 13pm', '2026-03-01 9', '03/01/2026', '7', '3m'])
    assert.equal(readSpan(typed), null, typed)
})

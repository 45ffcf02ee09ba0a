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
const { costText, cutMiddle, relativePath } = await import(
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

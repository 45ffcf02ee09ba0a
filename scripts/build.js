/** `npm run build`: the wasm, the Node addon, the package and the page. */

import { buildNative } from './build-native.js'
import { buildWasm } from './build-wasm.js'
import { isQuick } from './cargo.js'
import { isMain } from './run.js'
import { ensurePackages } from './tools.js'

/** The page needs no addon, and a quick build makes one only under `SIDETRACE_QUICK=native`. */
export async function buildAll({ hasAddon = !isQuick || process.env.SIDETRACE_QUICK === 'native' } = {}) {
  ensurePackages()
  buildWasm()
  if (hasAddon) buildNative()
  // These import packages, so they can be loaded only now.
  await (await import('./build-package.js')).buildPackage({ hasAddon })
  await (await import('./build-page.js')).buildPage()
}

if (isMain(import.meta.url)) await buildAll(process.argv.includes('--no-addon') ? { hasAddon: false } : {})

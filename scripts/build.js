/** `npm run build`: the wasm, the Node addon, the package and the page. */

import { buildNative } from './build-native.js'
import { buildWasm } from './build-wasm.js'
import { isQuick } from './cargo.js'
import { isMain } from './run.js'
import { ensurePackages } from './tools.js'

/** The addon takes minutes and the page does not need it. One that is up to date is packed in any case. */
export async function buildAll({ buildsAddon = !isQuick } = {}) {
  ensurePackages()
  buildWasm()
  if (buildsAddon) buildNative()
  // These import packages, so they can be loaded only now.
  await (await import('./build-package.js')).buildPackage()
  await (await import('./build-page.js')).buildPage()
}

if (isMain(import.meta.url)) await buildAll(process.argv.includes('--no-addon') ? { buildsAddon: false } : {})

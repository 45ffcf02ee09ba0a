/** `npm run build`: the wasm, the package and the page. */

import { buildWasm } from './build-wasm.js'
import { isMain } from './run.js'
import { ensurePackages } from './tools.js'

export async function buildAll() {
  ensurePackages()
  buildWasm()
  // These import packages, so they can be loaded only now.
  await (await import('./build-package.js')).buildPackage()
  await (await import('./build-page.js')).buildPage()
}

if (isMain(import.meta.url)) await buildAll()

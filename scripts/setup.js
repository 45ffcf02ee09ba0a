/** Installs tools ahead of their use, so that commands which run side by side do not both try: `rust`, `browsers`. */

import { ensureBrowser, ensureOtherEngines } from './browser.js'
import { ensurePackages, ensureRust } from './tools.js'

if (process.argv.includes('rust')) ensureRust()
if (process.argv.includes('browsers')) {
  ensurePackages()
  ensureBrowser()
  ensureOtherEngines()
}

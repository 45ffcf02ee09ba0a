/** Installs tools ahead of their use, so that commands which run side by side do not both try: `rust`, `browser`. */

import { ensureBrowser } from './browser.js'
import { ensurePackages, ensureRust } from './tools.js'

if (process.argv.includes('rust')) ensureRust()
if (process.argv.includes('browser')) {
  ensurePackages()
  ensureBrowser()
}

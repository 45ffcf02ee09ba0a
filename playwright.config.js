import { defineConfig } from '@playwright/test'
import { ensureBrowser } from './scripts/browser.js'

export default defineConfig({
  testDir: 'tests/browser',
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  // Generous, because no test measures time and a busy machine must not fail one.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    timezoneId: 'UTC',
    launchOptions: {
      executablePath: ensureBrowser().browser,
      // A quick build's wasm is over the 8 MB that Chromium instantiates at once on the main thread.
      args: process.env.SIDETRACE_QUICK ? ['--enable-features=WebAssemblyUnlimitedSyncCompilation'] : [],
      // Chromium cannot read file names outside ASCII under the C locale.
      env: { ...process.env, LANG: 'C.UTF-8', LC_ALL: 'C.UTF-8' },
    },
  },
})

// Loaded before the measured program. The figure is the whole process's, workers included, in KiB.
const { readFileSync } = require('node:fs')

process.on('exit', () => {
  // On Linux, maxRSS carries over from the process that started this one.
  const own = process.platform === 'linux' && /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
  process.stderr.write(`peak ${own || process.resourceUsage().maxRSS}\n`)
})

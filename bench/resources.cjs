// Loaded before the measured program. On exit it writes what the whole process used, workers included, to a file.
const { readFileSync, writeFileSync } = require('node:fs')

/** User and system time, which follow the name in brackets as the 12th and 13th fields. */
function ticks(path) {
  const fields = readFileSync(path, 'utf8').split(') ').at(-1).split(' ')
  return Number(fields[11]) + Number(fields[12])
}

process.on('exit', () => {
  const isLinux = process.platform === 'linux'
  // On Linux, maxRSS carries over from the process that started this one.
  const peak = isLinux
    ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
    : process.resourceUsage().maxRSS
  const mainShare = isLinux ? ticks(`/proc/self/task/${process.pid}/stat`) / ticks('/proc/self/stat') : null
  writeFileSync(process.env.RESOURCES_FILE, JSON.stringify({ memory: peak * 1024, mainShare }))
})

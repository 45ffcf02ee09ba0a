/** Ctrl+C, `kill`, and a terminal that closes. */

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Lets `finish` run before a signal ends the process. More signals change nothing, since `npx` repeats each. */
export function beforeStopping(finish: () => Promise<void>): void {
  let isStopping = false
  const stop = async (signal: NodeJS.Signals) => {
    if (isStopping) return
    isStopping = true
    await finish()
    for (const each of STOP_SIGNALS) process.off(each, stop)
    process.kill(process.pid, signal)
  }
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
}

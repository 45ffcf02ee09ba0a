#!/usr/bin/env node
/** Picks the command. Each is loaded only when it runs, because the status line is started on every turn. */

import { print, warn } from './common/output.js'
import { HELP } from './help.js'

declare const VERSION: string

async function main(args: string[]): Promise<void> {
  const [command, ...rest] = args
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  if (flags.includes('--help') || flags.includes('-h')) return void (await print(HELP))
  if (flags.includes('--version') || flags.includes('-v')) return void (await print(`${VERSION}\n`))
  // A script that has lost its arguments must not seem to succeed.
  if (args.length === 0 && process.stdout.isTTY) return void (await print((await import('./welcome.js')).welcomeText()))
  if (command === 'statusline') return (await import('./live/statusline.js')).statusline(rest)
  if (command === 'hook') return (await import('./live/hook.js')).hook(rest)
  if (command === 'serve') return (await import('./serve.js')).serve(rest)
  return (await import('./report.js')).report(args)
}

main(process.argv.slice(2)).catch((error: unknown) => {
  const lines = error instanceof AggregateError ? error.errors.map(String) : []
  // By name, since each bundle has its own copy of the class.
  const isUsage = error instanceof Error && error.name === 'UsageError'
  const message = error instanceof Error ? error.message : String(error)
  warn(`sidetrace: ${message}${isUsage ? ' See sidetrace --help.' : ''}`, ...lines)
  process.exitCode = isUsage ? 2 : 1
})

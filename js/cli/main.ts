#!/usr/bin/env node
/** Picks the command. Each is loaded only when it runs, because the status line is started on every turn. */

import { printable } from './terminal.js'

declare const VERSION: string

const HELP = `sidetrace shows what your coding agents' subagents did.

Usage
  sidetrace PATH...           Print the agent tree of each session
  sidetrace serve [--port N]  Serve the viewer on this machine
  sidetrace statusline        Claude Code's status line, with subagents (its JSON on stdin)
  sidetrace hook [--gate]     Claude Code's SubagentStart, SubagentStop and Stop hook (its JSON on stdin)

A PATH is .claude, .massgen or a folder inside either, a log file, a zip, or a saved report or page.

Output
  --json              Print the report as JSON
  --watch             Follow the logs as they grow
  --html FILE         Write a page to share. It holds only structure and numbers
  --agents-csv FILE   Write one row per agent
  --skills-csv FILE   Write one row per skill use
  --trace FILE        Write a trace for Perfetto
  --session ID        Only the session whose id starts so; may be repeated
  --include-text      Put prompts, titles, paths and error text in the page too
  --no-text           Leave them out of the JSON, the CSV files and the trace too

Settings
  --window TOKENS     The context window, such as 200k or 1m
  --settings FILE     JSON with prices, windows and tiers

  -h, --help          Print this
  -v, --version       Print the version

Cost is an estimate at API prices, not a bill.
`

async function main(args: string[]): Promise<void> {
  const [command, ...rest] = args
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  if (flags.includes('--help') || flags.includes('-h')) return void process.stdout.write(HELP)
  if (flags.includes('--version') || flags.includes('-v')) return void process.stdout.write(`${VERSION}\n`)
  if (command === 'statusline') return (await import('./statusline.js')).statusline(rest)
  if (command === 'hook') return (await import('./hook.js')).hook(rest)
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.stderr.write(`sidetrace: cannot write the output: ${error.message}\n`)
    process.exit(error.code === 'EPIPE' ? 0 : 1)
  })

  if (command === 'serve') return (await import('./serve.js')).serve(rest)
  return (await import('./report.js')).report(args)
}

main(process.argv.slice(2)).catch((error: unknown) => {
  // By name, since each bundle has its own copy of the class.
  const isUsage = error instanceof Error && error.name === 'UsageError'
  const hint = isUsage ? ' See sidetrace --help.' : ''
  process.stderr.write(`sidetrace: ${printable(error instanceof Error ? error.message : String(error))}${hint}\n`)
  process.exitCode = isUsage ? 2 : 1
})

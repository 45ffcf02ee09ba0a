/** What `hook` and `statusline` share. Claude Code runs both, so neither may ever fail or block. */

import { readdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { files } from '../node/files.js'
import { joinNames, messageOf } from '../wasm.js'
import { printable } from './terminal.js'

/** Exit code 2 would block Claude Code, and any other but 0 shows as an error on every turn. */
export async function failOpen(run: () => Promise<void>): Promise<void> {
  try {
    await run()
  } catch (error) {
    process.stderr.write(`sidetrace: ${printable(messageOf(error))}\n`)
  }
}

export async function readInput(): Promise<string> {
  if (process.stdin.isTTY) throw new Error("This command takes Claude Code's JSON on stdin.")
  const chunks: Buffer[] = []
  for await (const chunk of process.stdin) chunks.push(chunk)
  return new TextDecoder().decode(Buffer.concat(chunks))
}

export function stateFolder(): string {
  const { SIDETRACE_STATE_DIR, XDG_STATE_HOME, LOCALAPPDATA } = process.env
  if (SIDETRACE_STATE_DIR) return SIDETRACE_STATE_DIR
  const usual = process.platform === 'darwin' ? ['Library', 'Application Support'] : ['.local', 'state']
  return join(
    XDG_STATE_HOME || (process.platform === 'win32' && LOCALAPPDATA) || join(homedir(), ...usual),
    'sidetrace',
  )
}

/** The file access that the wasm asks for. */
export const disk = {
  list(folder: string): string {
    try {
      return joinNames(
        readdirSync(folder, { withFileTypes: true }).map((it) => ({ name: it.name, isFolder: it.isDirectory() })),
      )
    } catch {
      return ''
    }
  },

  end(path: string, wanted: number) {
    try {
      const stats = statSync(path, { throwIfNoEntry: false })
      // Opening a pipe would wait for ever.
      if (!stats?.isFile()) return undefined
      const length = Math.min(wanted, stats.size)
      return {
        bytes: files.read(path, stats.size - length, length),
        isWhole: length === stats.size,
        modified: stats.mtimeMs,
      }
    } catch {
      return undefined
    }
  },
}

/** Places on this machine. */

import { homedir } from 'node:os'
import { join } from 'node:path'

/** Windows shells leave a leading `~` as it is, and so do others in quotes or after `=`. */
export function expandHome(path: string): string {
  return /^~([\\/]|$)/.test(path) ? join(homedir(), path.slice(2)) : path
}

export function stateFolder(): string {
  const { SIDETRACE_STATE_DIR, XDG_STATE_HOME, LOCALAPPDATA } = process.env
  if (SIDETRACE_STATE_DIR) return expandHome(SIDETRACE_STATE_DIR)
  const usual = process.platform === 'darwin' ? ['Library', 'Application Support'] : ['.local', 'state']
  return join(
    XDG_STATE_HOME || (process.platform === 'win32' && LOCALAPPDATA) || join(homedir(), ...usual),
    'sidetrace',
  )
}

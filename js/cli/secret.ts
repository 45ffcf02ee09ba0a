/** The secret in the link that `serve PATH` prints. It is stored, so that a bookmark goes on working. */

import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { plainError } from '../node/files.js'
import { warn } from './common/output.js'
import { stateFolder } from './common/paths.js'

export function storedSecret(): string {
  const [path, fresh] = [join(stateFolder(), 'serve-secret-v1'), randomBytes(16).toString('hex')]
  try {
    const stored = existsSync(path) ? readFileSync(path, 'utf8').trim() : ''
    if (/^[0-9a-f]{32}$/.test(stored)) return stored
    mkdirSync(stateFolder(), { recursive: true, mode: 0o700 })
    // Made anew, so that it has this mode whatever a damaged one had.
    rmSync(path, { force: true })
    writeFileSync(path, `${fresh}\n`, { mode: 0o600, flag: 'wx' })
  } catch (error) {
    warn(
      `warning: this link works only until the server stops, since ${path} cannot be kept: ${plainError(error).message}`,
    )
  }
  return fresh
}

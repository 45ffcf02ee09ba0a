/** Puts invented logs on disk. */

import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/**
 * Writes `files`, given as text by path, below `directory`, and returns `directory`.
 * A file that has only grown is appended to, as a running program would.
 */
export function writeFolder(directory, files) {
  for (const [name, text] of Object.entries(files)) {
    const path = join(directory, name)
    const old = existsSync(path) ? readFileSync(path, 'utf8') : null
    mkdirSync(dirname(path), { recursive: true })
    if (old === null || !text.startsWith(old)) writeFileSync(path, text)
    else if (text !== old) appendFileSync(path, text.slice(old.length))
  }
  return directory
}

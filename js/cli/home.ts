/** `--home`: each program's usual folder. */

import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { programs } from '../display/programs.js'
import { warn } from './common/output.js'
import { expandHome } from './common/paths.js'

/** Where each program keeps its logs, whether or not it is there. */
export function usualFolders(): { name: string; path: string }[] {
  return programs.flatMap(({ name, folder, home }) => {
    if (!home) return []
    const moved = expandHome(process.env[home.variable] ?? '')
    if (moved && !home.isParent) return { name, path: moved }
    const usual = { name, path: moved ? join(moved, basename(folder)) : join(homedir(), folder) }
    // Few have a sandbox's folder, so it is named only where it is.
    const sandboxed = home.sandboxFolder && join(moved || homedir(), home.sandboxFolder)
    return sandboxed && existsSync(sandboxed) ? [usual, { name, path: sandboxed }] : usual
  })
}

/** Those that exist, which it names on stderr. It is an error if none does, unless `hasOtherInput`. */
export function homeFolders(hasOtherInput: boolean): string[] {
  const folders = [...new Set(usualFolders().map(({ path }) => path))]
  const found = folders.filter((folder) => existsSync(folder))
  const none = `--home found none of ${folders.join(', ')}.`
  if (found.length === 0 && !hasOtherInput) throw new Error(none)
  warn(found.length > 0 ? `Reading ${found.join(', ')}` : none)
  return found
}

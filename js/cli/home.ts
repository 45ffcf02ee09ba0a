/** `--home`: each program's usual folder. */

import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { programs } from '../display/programs.js'
import { warn } from './common/output.js'
import { expandHome } from './common/paths.js'

/** Those that exist, which it names on stderr. It is an error if none does, unless `hasOtherInput`. */
export function homeFolders(hasOtherInput: boolean): string[] {
  const usual = programs.flatMap(({ folder, home }) => {
    if (!home) return []
    const moved = expandHome(process.env[home.variable] ?? '')
    return moved && !home.isParent ? moved : join(moved || homedir(), folder)
  })
  const folders = [...new Set(usual)]
  const found = folders.filter((folder) => existsSync(folder))
  const none = `--home found none of ${folders.join(', ')}.`
  if (found.length === 0 && !hasOtherInput) throw new Error(none)
  warn(found.length > 0 ? `Reading ${found.join(', ')}` : none)
  return found
}

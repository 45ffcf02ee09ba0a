/** What the builds of the wasm and of the addon share. */

import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { output, root } from './run.js'

/** A quick build is incremental and unoptimised: it is for trying a change, not for shipping or measuring. */
export const isQuick = Boolean(process.env.SIDETRACE_QUICK)

const SETTINGS = ['Cargo.toml', 'Cargo.lock', 'native/Cargo.toml', '.cargo/config.toml', 'scripts/build-wasm.js']

/** Names a build. A kept library's index carries it, so that another build passes that over. */
export function sourceHash() {
  const below = (folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name))
  const hash = createHash('sha256').update(`${isQuick} ${process.env.SIDETRACE_PROFILE}`)
  for (const name of [...SETTINGS, ...['src', 'native/src'].flatMap(below).sort()]) {
    if (statSync(join(root, name)).isFile())
      hash.update(name.replaceAll('\\', '/')).update(readFileSync(join(root, name)))
  }
  return hash.digest('hex').slice(0, 16)
}

/** Flags for rustc, as TOML. A panic's message holds a source path, which must not give away the builder's home. */
export function remapPaths(...more) {
  const remap = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), '.cargo')}=cargo`
  return JSON.stringify([remap, ...more])
}

export function targetFolder() {
  return JSON.parse(output('cargo', ['metadata', '--format-version=1', '--no-deps'])).target_directory
}

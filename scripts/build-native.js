/** Builds the Node addon into build/native, for this system. */

import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isQuick, remapPaths, sourceHash, targetFolder } from './cargo.js'
import { isMain, root, run, say } from './run.js'

export const ADDONS = join(root, 'build/native')

const LIBRARY = { darwin: 'libsidetrace_native.dylib', win32: 'sidetrace_native.dll' }

export function buildNative() {
  const addon = join(ADDONS, `sidetrace-${process.platform}-${process.arch}.node`)
  const [stamp, hash] = [join(ADDONS, 'stamp'), sourceHash()]
  if (existsSync(addon) && existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return
  say('building the Node addon')
  const profile = isQuick ? 'quick' : 'native'
  const flags = ['--package', 'sidetrace-native', '--profile', profile, '--config', `build.rustflags=${remapPaths()}`]
  // A profiler needs the names of functions.
  const names = process.env.SIDETRACE_PROFILE ? ['--config', 'profile.native.strip=false'] : []
  run('cargo', ['build', '--quiet', '--locked', ...flags, ...names], { env: { ...process.env, SIDETRACE_BUILD: hash } })
  mkdirSync(ADDONS, { recursive: true })
  cpSync(join(targetFolder(), profile, LIBRARY[process.platform] ?? 'libsidetrace_native.so'), addon)
  writeFileSync(stamp, hash)
}

if (isMain(import.meta.url)) buildNative()

/** Builds the Node addon into build/native, for this system. */

import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isQuick, remapPaths, sourceHash, targetFolder } from './cargo.js'
import { isMain, root, run, say } from './run.js'

export const ADDONS = join(root, 'build/native')

const LIBRARY = { darwin: 'libsidetrace_native.dylib', win32: 'sidetrace_native.dll' }

const STAMP = join(ADDONS, 'stamp')
const ADDON = join(ADDONS, `sidetrace-${process.platform}-${process.arch}.node`)

export const isAddonCurrent = () =>
  existsSync(ADDON) && existsSync(STAMP) && readFileSync(STAMP, 'utf8') === sourceHash()

export function buildNative() {
  if (isAddonCurrent()) return
  const hash = sourceHash()
  say('building the Node addon')
  const profile = isQuick ? 'quick' : 'native'
  // A profiler needs the names of functions, and their callers.
  const isProfiled = Boolean(process.env.SIDETRACE_PROFILE)
  const settings = [
    `build.rustflags=${isProfiled ? remapPaths('-Cforce-frame-pointers=yes') : remapPaths()}`,
    `profile.native.strip=${!isProfiled}`,
  ]
  const flags = ['--package', 'sidetrace-native', '--profile', profile, ...settings.flatMap((it) => ['--config', it])]
  run('cargo', ['build', '--quiet', '--locked', ...flags], { env: { ...process.env, SIDETRACE_BUILD: hash } })
  mkdirSync(ADDONS, { recursive: true })
  cpSync(join(targetFolder(), profile, LIBRARY[process.platform] ?? 'libsidetrace_native.so'), ADDON)
  writeFileSync(STAMP, hash)
}

if (isMain(import.meta.url)) buildNative()

/** Builds the Node addon into build/native, for this system. */

import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isQuick, remapPaths, sourceHash, targetFolder } from './cargo.js'
import { isMain, output, root, run, say } from './run.js'
import { findProfdata } from './tools.js'

export const ADDONS = join(root, 'build/native')

const LIBRARY = { darwin: 'libsidetrace_native.dylib', win32: 'sidetrace_native.dll' }

const STAMP = join(ADDONS, 'stamp')
const ADDON = join(ADDONS, `sidetrace-${process.platform}-${process.arch}.node`)

export const isAddonCurrent = () =>
  existsSync(ADDON) && existsSync(STAMP) && readFileSync(STAMP, 'utf8') === sourceHash()

/** Gives the library's path. Each set of flags needs a folder of its own, or cargo would start over each time. */
function compile(hash, folder, rustFlags) {
  const profile = isQuick ? 'quick' : 'native'
  // A profiler needs the names of functions, and their callers.
  const isProfiled = Boolean(process.env.SIDETRACE_PROFILE)
  const settings = [
    `build.rustflags=${remapPaths(...rustFlags, ...(isProfiled ? ['-Cforce-frame-pointers=yes'] : []))}`,
    `profile.native.strip=${!isProfiled}`,
  ]
  // With a target named, the flags do not reach build scripts and macros.
  const host = output('rustc', ['--print', 'host-tuple'])
  const flags = ['--package', 'sidetrace-native', '--profile', profile, '--target', host, '--target-dir', folder]
  run('cargo', ['build', '--quiet', '--locked', ...flags, ...settings.flatMap((it) => ['--config', it])], {
    env: { ...process.env, SIDETRACE_BUILD: hash },
  })
  return join(folder, host, profile, LIBRARY[process.platform] ?? 'libsidetrace_native.so')
}

/** Runs a first build on invented logs, and gives the flags that have the compiler optimise for what it did. */
function guidingFlags(hash) {
  const profdata = findProfdata()
  if (!profdata) {
    say('without llvm-profdata the addon is built unguided, and is slower')
    return []
  }
  const folder = join(targetFolder(), 'guide')
  const [raw, merged] = [join(folder, 'raw'), join(folder, 'addon.profdata')]
  rmSync(raw, { recursive: true, force: true })
  const first = compile(hash, folder, [`-Cprofile-generate=${raw}`])
  // Threads would lose some of each other's counts.
  run(process.execPath, ['scripts/train-native.js', first], { env: { ...process.env, RAYON_NUM_THREADS: '1' } })
  if (!existsSync(raw)) {
    say("RUSTFLAGS or a cargo setting replaces the build's own flags, so the addon is built unguided, and is slower")
    return []
  }
  run(profdata, ['merge', '--output', merged, raw])
  // Real logs run code that the invented ones do not, so that must not be optimised for size.
  return [`-Cprofile-use=${merged}`, '-Cllvm-args=-pgso=false']
}

export function buildNative() {
  if (isAddonCurrent()) return
  const hash = sourceHash()
  say('building the Node addon')
  const library = compile(hash, targetFolder(), isQuick ? [] : guidingFlags(hash))
  mkdirSync(ADDONS, { recursive: true })
  cpSync(library, ADDON)
  writeFileSync(STAMP, hash)
}

if (isMain(import.meta.url)) buildNative()

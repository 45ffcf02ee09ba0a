/** The whole command, against its fastest peer and against itself. */

import assert from 'node:assert/strict'
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { run, say } from '../scripts/run.js'
import { cache } from '../scripts/tools.js'
import { writeFolder } from '../tests/support/folder.js'
import { session } from '../www/demo/transcript.js'
import { inTurns, median, megabytes, scratch, seconds, show, showTime, sidetrace, timedWithMemory } from './measure.js'
import { countClaudeCode, sum } from './reference.js'

const CCUSAGE_VERSION = '20.0.24'
const ROUNDS = 15
const LIST = ['--list', '--json']

export function ensureCcusage() {
  const folder = join(cache, `ccusage-${CCUSAGE_VERSION}`)
  const natives = join(folder, 'node_modules/@ccusage')
  if (!existsSync(natives)) {
    say(`installing ccusage ${CCUSAGE_VERSION} into ${folder}`)
    mkdirSync(folder, { recursive: true })
    run('npm', [
      'install',
      '--prefix',
      folder,
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      `ccusage@${CCUSAGE_VERSION}`,
    ])
  }
  const bin = join(natives, readdirSync(natives)[0], 'bin')
  const binary = join(bin, readdirSync(bin)[0])
  // It ships without its run bit.
  chmodSync(binary, 0o755)
  return binary
}

function ccusage(library) {
  const args = ['claude', 'session', '--offline', '--mode', 'calculate', '--json']
  const result = timedWithMemory(ensureCcusage(), args, { CLAUDE_CONFIG_DIR: library.path })
  // It leaves out a few responses that are only in progress records or side files.
  const share = result.json().totals.outputTokens / library.usage.outputTokens
  assert.ok(Math.abs(share - 1) < 0.02, `ccusage counted ${share} of the output, so it did not do the same work`)
  return result
}

function checked({ logs, usage }, flags, env) {
  const result = sidetrace([logs, ...flags], env)
  assert.deepEqual(result.json().usage, usage, 'the totals differ from the reference counter')
  return result
}

const medianTime = (runs) => median(runs.map((run) => run.time))

function showSpeed(measure, ours, theirs, target) {
  const [time, other] = [ours, theirs].map(medianTime)
  const detail = `${seconds(time)} against ${seconds(other)}`
  show(measure, `${(other / time).toFixed(2)}x as fast`, target ? `${target}x` : '', other / time >= target, detail)
}

async function againstCcusage(library, flags, target, run = checked) {
  const [ours, theirs] = await inTurns(
    ROUNDS,
    () => run(library, flags),
    () => ccusage(library),
  )
  showSpeed(`\`${flags.join(' ')}\`, against native ccusage ${CCUSAGE_VERSION}`, ours, theirs, target)
  return [ours, theirs]
}

const peakMemory = (runs) => median(runs.map((run) => run.memory))

export async function list(library) {
  const [ours, theirs] = await againstCcusage(library, LIST, 2)
  const [memory, other] = [ours, theirs].map(peakMemory)
  show('Its peak memory', megabytes(memory), "under ccusage's", memory < other, `against ${megabytes(other)}`)
  const share = median(ours.map((run) => run.mainShare))
  if (share === null) return
  show("Its main thread's share", `${Math.round(share * 100)}%`, 'under 20%', share < 0.2, 'of all processor time')
}

/** The same where the package has no addon. */
export const wasmList = (library) =>
  againstCcusage(library, LIST, 0, (_, flags) => checked(library, flags, { SIDETRACE_ENGINE: 'wasm' }))

export async function report(library) {
  const memory = peakMemory((await againstCcusage(library, ['--json'], 1.3))[0])
  show('Its peak memory', megabytes(memory), '350 MB', memory <= 350e6, '')
}

export async function profile(library) {
  const { cost } = checked(library, LIST).json()
  await againstCcusage(library, ['--profile', '--json'], 1.3, ({ logs }, flags) => {
    const result = sidetrace([logs, ...flags])
    const { cost: profiled, plan } = result.json()
    assert.ok(Math.abs(profiled.usd / cost.usd - 1) < 1e-6 && plan, 'the profile is not that of the whole library')
    return result
  })
}

export async function latest(library) {
  const newest = checked(library, LIST).json().summaries[0]
  const last = () => {
    const result = sidetrace([library.logs, '--last', '1', '--json'])
    const [{ id, usage }] = result.json().sessions
    assert.deepEqual([id, usage], [newest.id, newest.usage], 'reading less gave another session')
    return result
  }
  const [time, all] = (await inTurns(ROUNDS, last, () => checked(library, LIST))).map(medianTime)
  showTime('`--last 1 --json`, against `--list --json`', time, all, 0.2)
}

/** The session that grows is added for this part, so that the library is left as it was. */
export async function keptLibrary(library) {
  const [flags, folder] = [[...LIST, '--keep', join(scratch, 'kept')], join(library.logs, 'growing')]
  const main = session({ folder: 'growing' }).prompt('Carry on')
  const current = { ...library }
  const grow = (calls) => {
    for (let call = 0; call < calls; call++) main.tool('Read', {}, { result: 'a line of text\n'.repeat(300), grow: 10 })
    writeFolder(library.logs, main.files())
    current.usage = sum([library.usage, countClaudeCode(Object.entries(main.files()))])
    return checked(current, flags)
  }
  try {
    const first = grow(200)
    const [same, grown, theirs] = await inTurns(
      ROUNDS,
      () => checked(current, flags),
      () => grow(5),
      () => ccusage(current),
    )
    showSpeed('`--list --json --keep`, nothing changed, against ccusage', same, theirs, 10)
    showSpeed('The same after one session grew', grown, theirs, 6)
    show(
      'The first run, which stores the library',
      `${(first.time / medianTime(theirs)).toFixed(2)}x its time`,
      '',
      true,
      seconds(first.time),
    )
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** The median times of `--list --json` on each library. */
async function listTimes(...libraries) {
  return (await inTurns(3, ...libraries.map((library) => () => checked(library, LIST)))).map(medianTime)
}

export async function scaling(library, tenth) {
  const [large, small] = await listTimes(library, tenth)
  const times = Math.round(library.bytes / tenth.bytes)
  showTime(`\`--list --json\` on ${times} times the input`, large, small, times + 1)
}

export async function sideBySide(codex, claudeCode) {
  const times = await listTimes(codex, claudeCode)
  const [ours, other] = [codex, claudeCode].map(({ bytes }, at) => bytes / times[at] / 1000)
  const detail = `${Math.round(ours)} against ${Math.round(other)} MB/s; ${codex.files} against ${claudeCode.files} files`
  show(
    "A Codex library's bytes a second, against Claude Code's",
    `${(ours / other).toFixed(2)}x`,
    '0.9x',
    ours >= 0.9 * other,
    detail,
  )
}

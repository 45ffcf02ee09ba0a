/** The whole CLI process against its peers, and against itself on a tenth of the input. */

import assert from 'node:assert/strict'
import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { root, run, say } from '../scripts/run.js'
import { cache } from '../scripts/tools.js'
import { inTurns, median, megabytes, seconds, show, sidetrace, timed } from './measure.js'

const CCUSAGE = 'ccusage@20.0.24'

function installCcusage() {
  const folder = join(cache, CCUSAGE.replace('@', '-'))
  const natives = join(folder, 'node_modules/@ccusage')
  if (!existsSync(natives)) {
    say(`installing ${CCUSAGE} into ${folder}`)
    mkdirSync(folder, { recursive: true })
    run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', CCUSAGE])
  }
  const bin = join(natives, readdirSync(natives)[0], 'bin')
  const binary = join(bin, readdirSync(bin)[0])
  // It ships without its run bit.
  chmodSync(binary, 0o755)
  return binary
}

export function checkedRun(library) {
  const result = sidetrace(join(library.path, 'projects'))
  assert.deepEqual(result.json().usage, library.usage, 'the totals differ from the reference counter')
  return result
}

/** The peers leave out a few responses that are only in progress records or side files. */
function checkPeer(name, outputTokens, library) {
  const share = outputTokens / library.usage.outputTokens
  assert.ok(Math.abs(share - 1) < 0.02, `${name} counted ${share} of the output, so it did not do the same work`)
}

export async function againstPeers(library) {
  const binary = installCcusage()
  const ccusage = () => {
    const args = ['claude', 'session', '--offline', '--mode', 'calculate', '--json']
    const result = timed(binary, args, { CLAUDE_CONFIG_DIR: library.path })
    checkPeer('ccusage', result.json().totals.outputTokens, library)
    return result.time
  }
  const readline = () => {
    const result = timed(process.execPath, [join(root, 'bench/readline.js'), library.path])
    checkPeer('readline', result.json().outputTokens, library)
    return result.time
  }
  const [ours, ...theirs] = await inTurns(5, () => checkedRun(library), ccusage, readline)
  const time = median(ours.map((run) => run.time))
  for (const [name, target, other] of [
    ['native ccusage 20.0.24', 1.2, median(theirs[0])],
    ['Node `readline` with `JSON.parse`', 10, median(theirs[1])],
  ]) {
    const [ratio, detail] = [other / time, `${seconds(time)} against ${seconds(other)}`]
    show(`\`sidetrace --json\` against ${name}`, `${ratio.toFixed(2)}x as fast`, `${target}x`, ratio >= target, detail)
  }
  const memory = Math.max(...ours.map((run) => run.memory))
  show('Peak memory in Node', megabytes(memory), '300 MB', memory <= 300e6, 'the highest of those runs')
}

export async function scaling(library, tenth) {
  const times = await inTurns(3, ...[library, tenth].map((it) => () => checkedRun(it).time))
  const [large, small] = times.map(median)
  const ratio = (large / small) * ((10 * tenth.bytes) / library.bytes)
  show(
    'Ten times the input',
    `${ratio.toFixed(1)}x the time`,
    '11x',
    ratio <= 11,
    `${seconds(large)} against ${seconds(small)}`,
  )
}

/** `sidetrace statusline`: one short line about the main agent's context and its subagents'. */

import { tokens } from '../../display/numbers.js'
import type { Gauge, StatusLine } from '../../wasm/boundary.js'
import { parseFlags, readSettings, SETTINGS_FLAGS } from '../common/options.js'
import { stateFolder } from '../common/paths.js'
import { painter, printable, TIER_COLOURS } from '../common/terminal.js'
import { disk, failOpen, isJson, print, readInput, startWasm } from './shared.js'

const AGENTS_SHOWN = 3
const NAME_LENGTH = 18

export function statusline(args: string[]): Promise<void> {
  return failOpen(async () => {
    const input = await readInput()
    const flags = parseFlags({ args, options: { ...SETTINGS_FLAGS, json: { type: 'boolean' } } }).values
    const status = (await startWasm()).statusLine(input, disk, readSettings(flags), stateFolder())
    print(flags.json ? `${JSON.stringify(status).slice(0, -1)},"session":${asGiven(input)}}` : line(status))
  })
}

/** The input's own text on one line, so that not even a number's spelling changes. */
function asGiven(input: string): string {
  return isJson(input) ? input.replace(/\s*[\r\n]\s*/g, '') : 'null'
}

function line({ main, agents, counts }: StatusLine): string {
  // Claude Code shows colours although it reads the line through a pipe.
  const paint = painter(true)
  const gauge = ({ percent, contextTokens, isWindowAssumed, tier }: Gauge, suffix = '') => {
    const size = contextTokens === null ? '-' : tokens(contextTokens)
    const text = percent === null ? size : `${isWindowAssumed ? '~' : ''}${Math.floor(percent)}%`
    return paint(TIER_COLOURS[tier ?? 'nominal'], text + suffix)
  }
  const parts = [`ctx ${gauge(main, main.tier ? ` ${main.tier}` : '')}`]
  if (counts.total > 0) {
    const failed = counts.failed > 0 ? ` (${paint('red', `${counts.failed} failed`)})` : ''
    parts.push(`${counts.running} running, ${counts.done} done${failed}`)
  }
  // A finished agent's fill matters only while nothing is running.
  const fullest = agents.filter((agent) => agent.contextTokens !== null && (agent.isLive || counts.running === 0))
  const shown = fullest.slice(0, AGENTS_SHOWN)
  const name = (text: string) => printable([...text].slice(0, NAME_LENGTH).join(''))
  const assumed = shown.some((agent) => agent.isWindowAssumed) ? paint('dim', ' (~ assumed window)') : ''
  if (shown.length > 0)
    parts.push(shown.map((agent) => `${name(agent.type ?? agent.id)} ${gauge(agent)}`).join(', ') + assumed)
  return parts.join(paint('dim', ' | '))
}

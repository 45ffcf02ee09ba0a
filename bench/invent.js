/** Invented logs for when no real ones are given, with the line sizes of real ones: median 1.2 KB, 99th centile 46 KB. */

import { session } from '../www/demo/transcript.js'

const CODE =
  'export const label = (item) => "name: " + item.name.replace(/\\s+/g, " ")\n  // Keep amounts in whole cents.\n'

let seed = 1

export function random() {
  seed = (seed * 48_271) % 2_147_483_647
  return seed / 2_147_483_647
}

function text() {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random())
  const length = Math.min(800_000, Math.round(Math.exp(6.7 + 1.6 * normal)))
  return CODE.repeat(length / CODE.length + 1).slice(0, length)
}

export function inventProjects() {
  const work = (agent, calls) => {
    for (let call = 0; call < calls; call++) {
      const content = text()
      agent.tool('Read', { file_path: `src/${call}.js` }, { result: content, toolUseResult: { file: { content } } })
    }
    return agent
  }
  return Array.from({ length: 20 }, (_, at) => {
    const main = work(session().prompt(at === 7 ? 'Mend the throttle error' : 'Find the error'), 60)
    for (let count = 0; count < 2; count++) work(main.dispatch('reviewer', { preloads: ['style'] }), 26).finish(text())
    const files = Object.entries(main.say('Done.').files())
    return Object.fromEntries(files.map(([path, text]) => [path.slice(path.indexOf('/') + 1), Buffer.from(text)]))
  })
}

export function inventCodexHomes() {
  return Array.from({ length: 20 }, (_, at) => {
    const id = `019e5615-0000-7000-8000-${String(at).padStart(12, '0')}`
    const turn = { turn_id: id.replace('-0000-', '-0001-') }
    const records = [
      ['session_meta', { id, cwd: '/home/dev/shop', cli_version: '0.177.3', source: 'cli' }],
      ['event_msg', { type: 'task_started', ...turn }],
      ['turn_context', { model: 'gpt-5.5', ...turn }],
      ['event_msg', { type: 'user_message', message: 'Tidy the shop' }],
    ]
    for (let call = 0; call < 60; call++) {
      const [call_id, usage] = [
        `call_${call}`,
        { input_tokens: 9000 + call * 900, cached_input_tokens: 8000, output_tokens: 200 },
      ]
      records.push(
        [
          'response_item',
          { type: 'function_call', name: 'exec_command', arguments: `{"cmd":"cat ${call}.js"}`, call_id },
        ],
        ['token_usage_record', { response_id: `${id}-${call}`, thread_id: id, model: 'gpt-5.5', usage, ...turn }],
        ['response_item', { type: 'function_call_output', call_id, output: text() }],
      )
    }
    records.push(['event_msg', { type: 'task_complete', last_agent_message: 'Done.', ...turn }])
    const line = ([type, payload], second) =>
      `${JSON.stringify({ timestamp: new Date(1.78e12 + second * 1000), type, payload })}\n`
    return { [`sessions/2026/05/28/rollout-2026-05-28T20-26-40-${id}.jsonl`]: Buffer.from(records.map(line).join('')) }
  })
}

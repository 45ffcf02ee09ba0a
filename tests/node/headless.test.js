import assert from 'node:assert/strict'
import { test } from 'node:test'
import { opened } from '../support/node.js'

const usage = (input_tokens) => ({ input_tokens, output_tokens: 1 })
const says = (id, block, tokens) => ({
  type: 'assistant',
  message: { id, model: 'claude-haiku-4-5', content: [block], stop_reason: null, usage: usage(tokens) },
})
const answers = (id, content) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, content }] },
})
const ofAgent = (event) => ({ ...event, parent_tool_use_id: 'c1', agent_id: 'a1' })
const report = { type: 'text', text: 'Two sacks.' }

function events({ isForwarded }) {
  return [
    { type: 'system', subtype: 'init' },
    says('m1', { type: 'tool_use', id: 'c1', name: 'Agent', input: { prompt: 'Count.' } }, 100),
    ofAgent(says('m2', { type: 'tool_use', id: 'c2', name: 'Bash', input: { command: 'ls' } }, 20)),
    ofAgent(answers('c2', 'rye\nspelt')),
    ...(isForwarded ? [ofAgent(says('m3', report, 30))] : []),
    { ...answers('c1', 'Done.'), tool_use_result: { agentId: 'a1', content: [report], usage: usage(30) } },
    { type: 'result', subtype: 'success', is_error: true, result: 'API Error: 400', usage: usage(100) },
  ].map((event, at) => ({ ...event, session_id: 'run', uuid: `u${at}` }))
}

for (const [name, write] of [
  ['a stream', (all) => all.map((event) => `${JSON.stringify(event)}\n`).join('')],
  ['an array', (all) => JSON.stringify(all, null, 2)],
]) {
  test(`${name} gives each agent its own transcript, with its last response once`, async (t) => {
    for (const isForwarded of [false, true]) {
      const library = await opened(t, new File([write(events({ isForwarded }))], 'out.json'))
      const [main, agent] = await Promise.all(['main', 'a1'].map((id) => library.transcript('run', id)))
      const outline = ({ rows }) => rows.map(({ kind, label, preview }) => `${kind} ${label ?? preview}`)
      assert.deepEqual(outline(main), ['tool Agent', 'error result'])
      assert.deepEqual(outline(agent), ['tool Bash', 'text Two sacks.'])
      assert.equal((await agent.read(0)).result[0].text, 'rye\nspelt')
      const { rowId } = library.report().sessions[0].agents[1].result
      assert.equal((await agent.read(agent.indexOf(rowId))).parts[0].text, 'Two sacks.')
    }
  })
}

/** A MassGen run: three agents answer and vote, and one of them spawns a subagent. */

const START = Date.UTC(2026, 11, 16, 14, 5)
const TASK = 'Find the names that other shops use for gift wrapping.'
const SUBAGENT = '.massgen/subagent_logs/sa_3c9e1f70/subagents/rivals'

export function massgenRun() {
  const spawn = { tool_id: 'call_1', tool_name: 'mcp__subagent_agent_a__spawn_subagents' }
  const read = { tool_id: 'call_2', tool_name: 'mcp__filesystem__read_text_file' }
  const answer = 'Most say “gift wrap”; two say “make it a present”.'
  const results = [{ subagent_id: 'rivals', status: 'completed', answer, log_path: `/home/dev/shop/${SUBAGENT}` }]
  const peers = { agent_a: ['gpt-4o', 0.24], agent_b: ['gpt-4o', 0.13], agent_c: ['gpt-4o-mini', 0.01] }
  return {
    ...log(
      '.massgen/massgen_logs/log_20261216_140500_000100/turn_1/attempt_1',
      'Name the gift wrapping option',
      peers,
      [
        [0, 'agent_a', 'round_start'],
        [1, 'agent_b', 'round_start'],
        [1, 'agent_c', 'round_start'],
        [6, 'agent_a', 'tool_start', { ...spawn, args: { tasks: [{ task: TASK, subagent_id: 'rivals' }] } }],
        [9, 'agent_b', 'tool_start', { ...read, args: { path: '.agent/skills/style-guide/SKILL.md' } }],
        [10, 'agent_b', 'tool_complete', { ...read, result: '# style-guide\n\nPlain words, no puns.' }],
        [24, 'agent_c', 'answer_submitted', { content: 'Wrap It Up!' }],
        [41, 'agent_b', 'answer_submitted', { content: 'Gift wrapping' }],
        [45, 'agent_c', 'agent_restart', { restart_reason: 'new answer' }],
        [82, 'agent_a', 'tool_complete', { ...spawn, result: JSON.stringify({ success: true, results }) }],
        [96, 'agent_a', 'answer_submitted', { content: 'Wrap as a gift' }],
        [108, 'agent_c', 'vote', { target_id: 'agent_a', reason: 'It says what will happen.' }],
        [114, 'agent_b', 'vote', { target_id: 'agent_b', reason: 'It is the term that people search for.' }],
        [121, 'agent_a', 'vote', { target_id: 'agent_a', reason: 'A verb suits a tick box.' }],
        [124, 'agent_a', 'winner_selected'],
        [140, 'agent_a', 'final_answer', { content: 'Call it **Wrap as a gift**.' }],
      ],
    ),
    ...log(`${SUBAGENT}/full_logs`, TASK, { agent_a: ['gpt-4o', 0.06] }, [
      [9, 'agent_a', 'round_start'],
      [30, 'agent_a', 'thinking', { content: 'Ten shops will do.' }],
      [79, 'agent_a', 'answer_submitted', { content: answer }],
    ]),
    [`${SUBAGENT}/conversation.json`]: JSON.stringify([
      { timestamp: '2026-12-16T14:05:06', role: 'user', content: TASK },
    ]),
  }
}

/** `peers` gives each agent's model and cost; an event is its second, agent, type and data. */
function log(folder, question, peers, events) {
  const lines = events.map(([second, agent_id, event_type, data = {}]) => {
    const timestamp = new Date(START + second * 1000).toISOString().slice(0, 19)
    return `${JSON.stringify({ timestamp, event_type, agent_id, round_number: 0, data })}\n`
  })
  const usageOf = (usd) => ({
    input_tokens: Math.round(30_000 + usd * 250_000),
    output_tokens: 900,
    estimated_cost: usd,
  })
  const status = {
    finish_reason: 'completed',
    meta: { question, start_time: START / 1000 + events[0][0] },
    agents: Object.fromEntries(Object.entries(peers).map(([id, [, usd]]) => [id, { token_usage: usageOf(usd) }])),
  }
  const agents = Object.entries(peers).map(([id, [model]]) => `  - id: ${id}\n    backend:\n      model: ${model}\n`)
  const metadata = `query: ${question}\nmassgen_version: 0.1.97\nworking_directory: /home/dev/shop\nconfig:\n  agents:\n`
  return {
    [`${folder}/events.jsonl`]: lines.join(''),
    [`${folder}/status.json`]: JSON.stringify(status),
    [`${folder}/execution_metadata.yaml`]: metadata + agents.join(''),
  }
}

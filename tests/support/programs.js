/** One small invented session of each program. Codex CLI's and Gemini CLI's have a subagent that uses a skill. */

const time = (second) => new Date(Date.UTC(2026, 11, 1, 9, 0, second)).toISOString()
const uuid = (second) => `01a20000-${second.toString(16).padStart(4, '0')}-7000-8000-000000000000`
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

/** The records of one turn, whose response makes one call. */
function rollout(start, source, prompt, call, output, answer) {
  const usage = (input) => [
    'token_usage_record',
    { response_id: `resp_${start}_${input}`, model: 'gpt-5.5', usage: { input_tokens: input, output_tokens: 50 } },
  ]
  const message = (role, text) => ['response_item', { type: 'message', role, content: [{ text }] }]
  const records = [
    ['session_meta', { id: uuid(start), timestamp: time(start), cwd: '/work/bakery', cli_version: '0.177.3', source }],
    ['event_msg', { type: 'task_started', turn_id: uuid(start + 1), model_context_window: 258_400 }],
    message('user', prompt),
    ['event_msg', { type: 'user_message', message: prompt }],
    ['response_item', { type: 'function_call', call_id: `call_${start}`, ...call }],
    usage(9000),
    ['response_item', { type: 'function_call_output', call_id: `call_${start}`, output }],
    message('assistant', answer),
    usage(9100),
    ['event_msg', { type: 'task_complete', last_agent_message: answer }],
  ]
  return lines(records.map(([type, payload], at) => ({ timestamp: time(start + at), type, payload })))
}

/** By path from the home folder. `start` tells one session from another. */
export function codexFiles(start = 0) {
  const path = (second) => `.codex/sessions/2026/12/01/rollout-2026-12-01T09-00-00-${uuid(second)}.jsonl`
  const spawn = { name: 'spawn_agent', arguments: JSON.stringify({ agent_type: 'baker', message: 'Proof the dough' }) }
  const read = { name: 'exec_command', arguments: JSON.stringify({ cmd: 'cat skills/kneading/SKILL.md' }) }
  const source = { subagent: { thread_spawn: { parent_thread_id: uuid(start), agent_role: 'baker' } } }
  const [spawned, printed] = [JSON.stringify({ agent_id: uuid(start + 5) }), 'Exit code: 0\nOutput:\nFold it twice.']
  return {
    [path(start)]: rollout(start, 'cli', 'Bake the rye', spawn, spawned, 'The rye is baked.'),
    [path(start + 5)]: rollout(start + 5, source, 'Proof the dough', read, printed, 'It has risen.'),
  }
}

/** The same with a review in place of the subagent. It names no parent: only their shared turn ties the two. */
export function codexReviewFiles() {
  const [[parentPath, parent], [childPath, child]] = Object.entries(codexFiles())
  const review = child.replace(/\{"thread_spawn":.*?\}/, '"review"').replace(uuid(6), uuid(1))
  return { [parentPath]: parent.replaceAll('spawn_agent', 'list_agents').replace(uuid(5), ''), [childPath]: review }
}

function chat(start, kind, prompt, { output, ...call }, answer) {
  const response = (at, fields) => ({
    id: `m${at}`,
    timestamp: time(start + at),
    type: 'gemini',
    tokens: { input: 8000 + 50 * at, output: 40 },
    model: 'gemini-3.1-pro-preview',
    ...fields,
  })
  const result = [{ functionResponse: { response: { output } } }]
  return lines([
    { sessionId: uuid(start), projectHash: '0f', startTime: time(start), kind },
    { id: 'm0', timestamp: time(start), type: 'user', content: [{ text: prompt }] },
    response(1, { toolCalls: [{ id: `c${start}`, status: 'success', timestamp: time(start + 8), result, ...call }] }),
    response(9, { content: answer }),
  ])
}

/** The same. Its subagent runs out of turns. */
export function geminiFiles(start = 100) {
  const chats = '.gemini/tmp/dairy/chats'
  const dispatch = {
    name: 'invoke_agent',
    args: { agent_name: 'taster', prompt: 'Taste the cheddar' },
    agentId: uuid(start + 2),
    output: "Subagent 'taster' finished.\nTermination Reason: MAX_TURNS\nResult:\nAgent reached max turns limit (2).",
  }
  const skill = { name: 'activate_skill', args: { name: 'tasting' }, output: 'Smell it first.' }
  return {
    '.gemini/tmp/dairy/.project_root': '/work/dairy',
    [`${chats}/session-2026-12-01T09-00-${start}.jsonl`]: chat(
      start,
      'main',
      'Age the cheese',
      dispatch,
      'It is aged.',
    ),
    [`${chats}/${uuid(start)}/${uuid(start + 2)}.jsonl`]: chat(
      start + 2,
      'subagent',
      'Taste the cheddar',
      skill,
      'Too sharp.',
    ),
  }
}

const entries = (records) => lines(records.map((it, at) => ({ id: `e${at}`, timestamp: time(at), ...it })))

export function piLog(id) {
  const reply = { content: 'It is ground.', model: 'claude-haiku-4-5', usage: { input: 900 }, stopReason: 'stop' }
  return entries([
    { type: 'session', id, cwd: '/work/windmill' },
    { type: 'message', parentId: null, message: { role: 'user', content: 'Grind the barley' } },
    { type: 'message', parentId: 'e1', message: { role: 'assistant', ...reply } },
  ])
}

export const PI_AND_COPILOT_FILES = {
  '.pi/agent/sessions/--work--/2026-12-01T09-00-00-000Z_0a.jsonl': piLog('0a'),
  '.copilot/session-state/0b/workspace.yaml': 'name: Press the olives\n',
  '.copilot/session-state/0b/events.jsonl': entries([
    { type: 'session.start', data: { sessionId: '0b', copilotVersion: '1.0.102', context: { cwd: '/work/grove' } } },
    { type: 'user.message', data: { content: 'Fill the amphora' } },
    { type: 'session.usage_record', data: { usage: { model: 'claude-haiku-4.5', inputTokens: 800 } } },
    { type: 'assistant.message', data: { content: 'It is pressed.' } },
  ]),
}

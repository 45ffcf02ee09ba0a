/** What `claude -p --output-format stream-json --verbose` prints for a run of one reply, which may be an API error. */
export function headlessRun({ isError = false } = {}) {
  const [session_id, model] = ['5e551040-0000-4000-8000-00000000beef', 'claude-sonnet-4-6']
  const usage = { input_tokens: 1000, output_tokens: 200 }
  const text = isError ? 'API Error: 500' : 'Done.'
  const message = { id: 'msg_1', role: 'assistant', model, content: [{ type: 'text', text }], usage }
  const modelUsage = { [model]: { inputTokens: 1000, outputTokens: 200, costUSD: 0.006, contextWindow: 200_000 } }
  const events = [
    { type: 'system', subtype: 'init', cwd: '/home/dev/shop', model },
    { type: 'assistant', message, parent_tool_use_id: null, uuid: 'u1', timestamp: '2026-12-01T09:00:00Z' },
    { type: 'result', subtype: 'success', is_error: isError, result: text, usage, modelUsage, total_cost_usd: 0.006 },
  ]
  return events.map((event) => `${JSON.stringify({ ...event, session_id })}\n`).join('')
}

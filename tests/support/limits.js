/** An invented Codex thread that states its five-hour limit. */

/** By its path. Each reading is one response's `[percent, resetsAt]`, or null for a response that has none. */
export function codexThread(startedAt, readings) {
  const start = Date.parse(startedAt)
  const id = `${start.toString(16).padStart(12, '0').replace(/^.{8}/, '$&-')}-7000-8000-000000000000`
  const usage = (responses) => ({ input_tokens: 9000 * responses, output_tokens: 50 * responses })
  const counted = (reading, at) => {
    const primary = reading && {
      used_percent: reading[0],
      window_minutes: 300,
      resets_at: Date.parse(reading[1]) / 1000,
    }
    const info = { total_token_usage: usage(at + 1), last_token_usage: usage(1) }
    return ['event_msg', { type: 'token_count', info, rate_limits: primary && { limit_id: 'codex', primary } }]
  }
  const records = [
    ['session_meta', { id, timestamp: startedAt, cwd: '/work/bakery', cli_version: '0.140.0', source: 'cli' }],
    ['turn_context', { model: 'gpt-5.5' }],
    ['event_msg', { type: 'user_message', message: 'Bake the rye' }],
    ...readings.map(counted),
  ]
  const line = ([type, payload], at) => JSON.stringify({ timestamp: new Date(start + 1000 * at), type, payload })
  return { [`.codex/sessions/2026/03/03/rollout-2026-03-03T10-00-00-${id}.jsonl`]: `${records.map(line).join('\n')}\n` }
}

/** Slow token counters that share no code with the product. No time counts until the totals equal theirs. */

const FIELDS = {
  inputTokens: 'input_tokens',
  outputTokens: 'output_tokens',
  cacheReadInputTokens: 'cache_read_input_tokens',
  cacheCreationInputTokens: 'cache_creation_input_tokens',
}

export function sum(usages) {
  const total = (name) => usages.reduce((total, usage) => total + usage[name], 0)
  return Object.fromEntries(['requests', ...Object.keys(FIELDS)].map((name) => [name, total(name)]))
}

/** Keeps the highest counts seen under an id. */
function note(responses, id, usage) {
  const known = responses.get(id) ?? {}
  const counts = Object.entries(FIELDS).map(([name, field]) => [name, Math.max(known[name] ?? 0, usage[field] ?? 0)])
  responses.set(id, { requests: 1, ...Object.fromEntries(counts) })
}

function records(line) {
  try {
    return [JSON.parse(line)]
  } catch {
    const glued = line.split(/(?<=\})(?=\{"(?:parentUuid|type)")/)
    return glued.length > 1 ? glued.flatMap(records) : []
  }
}

/** The usage in one project's files, given as pairs of a name and bytes. */
export function countClaudeCode(files) {
  const responses = new Map()
  const hasFile = (agentId) => files.some(([name]) => name.endsWith(`agent-${agentId}.jsonl`))
  for (const [, bytes] of files.filter(([name]) => name.includes('.jsonl'))) {
    for (const outer of bytes.toString().split('\n').flatMap(records)) {
      const record = outer.type === 'progress' && !hasFile(outer.data?.agentId) ? outer.data?.message : outer
      const { message, attachment } = record ?? {}
      if (record?.type === 'assistant' && message.usage && message.model !== '<synthetic>') {
        note(responses, message.id, message.usage)
      } else if (attachment?.came?.usage) {
        note(responses, attachment.came.requestId, attachment.came.usage)
      }
    }
  }
  return sum([...responses.values()])
}

/** The same for one Codex home. Null if it has a fork, whose inherited history only the product's own rules tell apart. */
export function countCodex(files) {
  const usages = []
  for (const [, bytes] of files) {
    const all = bytes.toString().split('\n').flatMap(records)
    if (all.some(({ payload }) => payload?.forked_from_id || payload?.history_base)) return null
    const logged = all
      .filter(({ type }) => type === 'token_usage_record')
      .map(({ payload }) => [payload.response_id, payload.usage])
    const counts = all.map(({ payload }) => payload?.type === 'token_count' && payload.info).filter(Boolean)
    const counted = counts.map((info) => [JSON.stringify(info.total_token_usage), info.last_token_usage])
    usages.push(
      ...new Map((logged.length > 0 ? logged : counted).filter(([, usage]) => usage.input_tokens > 0)).values(),
    )
  }
  return sum(
    usages.map(
      ({ input_tokens: input, cached_input_tokens: read, cache_write_input_tokens: written = 0, output_tokens }) => ({
        requests: 1,
        inputTokens: input - read - written,
        outputTokens: output_tokens,
        cacheReadInputTokens: read,
        cacheCreationInputTokens: written,
      }),
    ),
  )
}

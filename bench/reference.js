/** A slow token counter that shares no code with the product. No time counts until the totals equal its. */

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
export function countTokens(files) {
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

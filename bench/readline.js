/** The obvious Node program, as a baseline: `readline`, `JSON.parse`, and each response once. */

import { createReadStream, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { sum } from './reference.js'

const folder = process.argv[2]
const responses = new Map()
for (const name of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl'))) {
  for await (const line of createInterface({ input: createReadStream(join(folder, name)), crlfDelay: Infinity })) {
    try {
      const { type, message } = JSON.parse(line)
      if (type === 'assistant' && message.model !== '<synthetic>') responses.set(message.id, message.usage)
    } catch {
      // Such a program skips what it cannot parse.
    }
  }
}
const usages = [...responses.values()].map((usage) => ({
  requests: 1,
  inputTokens: usage.input_tokens,
  outputTokens: usage.output_tokens,
  cacheReadInputTokens: usage.cache_read_input_tokens,
  cacheCreationInputTokens: usage.cache_creation_input_tokens,
}))
process.stdout.write(JSON.stringify(sum(usages)))

/** Bills an invented agent as a real service would: by the text that enters its context, with a cache that expires. */

const CHARS_PER_TOKEN = 3.2
const IMAGE_TOKENS = 90
/** The wrapping of a message or a block. */
const FRAME_TOKENS = 12

export class Meter {
  #startTokens
  #cacheMinutes
  #cachedTokens = 0
  #lastAt = 0

  /** `startTokens` is the system prompt with the tools, which no log holds. `cacheMinutes` is 5 or 60. */
  constructor({ startTokens, cacheMinutes = 5 }) {
    this.#startTokens = startTokens
    this.#cacheMinutes = cacheMinutes
    this.contextTokens = startTokens
  }

  add(content) {
    this.contextTokens += tokensOf(content)
  }

  /** Drops all but the start, as a compaction does. */
  clear() {
    this.contextTokens = this.#startTokens
    this.#cachedTokens = this.#startTokens
  }

  /** The usage of a request at `now` that is answered with `block`. */
  bill(block, now, isCacheLost) {
    const isExpired = now - this.#lastAt > this.#cacheMinutes * 60_000
    const read = isCacheLost || isExpired ? 0 : this.#cachedTokens
    const fresh = 3
    const written = this.contextTokens - read - fresh
    const output = tokensOf([block])
    this.#cachedTokens = read + written
    this.#lastAt = now
    this.contextTokens += output
    const [short, long] = this.#cacheMinutes === 5 ? [written, 0] : [0, written]
    return {
      input_tokens: fresh,
      cache_creation_input_tokens: written,
      cache_read_input_tokens: read,
      cache_creation: { ephemeral_5m_input_tokens: short, ephemeral_1h_input_tokens: long },
      output_tokens: output,
    }
  }
}

/** Of text, or of a message's blocks. */
export function tokensOf(content) {
  if (typeof content === 'string') return FRAME_TOKENS + Math.round(content.length / CHARS_PER_TOKEN)
  const ofBlock = (block) =>
    block.type === 'image'
      ? IMAGE_TOKENS
      : tokensOf(block.text ?? block.thinking ?? block.content ?? JSON.stringify(block.input ?? block))
  return content.reduce((total, block) => total + ofBlock(block), 0)
}

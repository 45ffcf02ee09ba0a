/** A log that never changes, since tests/fixtures/packed/replies.jsonl.zst is this text after `zstd -19`. */
export const REPLIES = 3000

export function replies() {
  const line = (_, at) => {
    const content = [{ type: 'text', text: `Shelf ${at} is full.` }]
    const message = { id: `m${at}`, model: 'claude-haiku-4-5', content, usage: { input_tokens: 5, output_tokens: 2 } }
    return `${JSON.stringify({ type: 'assistant', sessionId: 'replies', uuid: `u${at}`, message })}\n`
  }
  return Buffer.from(Array.from({ length: REPLIES }, line).join(''))
}

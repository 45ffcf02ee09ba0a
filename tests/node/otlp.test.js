import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { test } from 'node:test'
import { inRoot, opened, projects, samples, shopSession } from '../support/node.js'

// The messages that OpenTelemetry generates from its own protobuf definitions.
const { ExportTraceServiceRequest } = createRequire(import.meta.url)(
  inRoot('node_modules/@opentelemetry/otlp-transformer/build/src/generated/root.js'),
).opentelemetry.proto.collector.trace.v1

const ID_DIGITS = { traceId: 32, spanId: 16, parentSpanId: 16 }

/** OTLP/JSON differs from protobuf's own JSON in that ids are hexadecimal. */
function withIdsInBase64(key, value) {
  if (!(key in ID_DIGITS)) return value
  assert.match(value, new RegExp(`^(?!0+$)[0-9a-f]{${ID_DIGITS[key]}}$`), key)
  return Buffer.from(value, 'hex').toString('base64')
}

test('every field of every line survives the official protobuf messages', async (t) => {
  const failing = shopSession()
  failing.dispatch('builder').tool('Bash', {}, { error: 'No.' }).compact().fail('API Error: 500')
  const library = await opened(t, [projects(t, failing), inRoot('tests/fixtures/massgen/.massgen')])
  for (const includeText of [false, true]) {
    const lines = library.export('otlp', { includeText }).trimEnd().split('\n')
    assert.equal(lines.length, 2)
    assert.match(lines.join(), /"events":.*"status":\{"code":2/)
    for (const request of lines.map((line) => JSON.parse(line, withIdsInBase64))) {
      const bytes = ExportTraceServiceRequest.encode(ExportTraceServiceRequest.fromObject(request)).finish()
      const decoded = ExportTraceServiceRequest.toObject(ExportTraceServiceRequest.decode(bytes), {
        longs: String,
        bytes: String,
      })
      // Protobuf cannot tell an empty list from none.
      const withoutEmptyLists = JSON.stringify(request, (_, value) =>
        Array.isArray(value) && !value.length ? undefined : value,
      )
      assert.deepEqual(decoded, JSON.parse(withoutEmptyLists))
    }
  }
})

test('traces hold no text unless it is asked for', async (t) => {
  const library = await opened(t, projects(t, shopSession()))
  assert.match(library.export('otlp', { includeText: true }), /Review the cart/)
  assert.doesNotMatch(library.export('otlp'), /Review the cart/)
})

test("the docs' collector reads a file that is already written", () => {
  const [config] = samples('docs/otlp.md', 'yaml')
  assert.match(config, /^ {2}otlp_json_file:\s+include: \S+\s+start_at: beginning\s.*receivers: \[otlp_json_file\]/ms)
})

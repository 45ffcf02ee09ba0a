/**
 * Invented Claude Code sessions with the kinds of record, and about the shares of each, that real ones have. The compiler
 * lays the addon out for what it sees here.
 */

import { random } from '../bench/invent.js'
import { filesOf, session } from '../www/demo/transcript.js'

const SESSIONS = 150
const WORDS = 'the cart total is wrong when a coupon has expired so we round each line before we add them up'.split(' ')
const CODE = ['const', 'price', '=', 'items.map((it)', '=>', 'it.cents)', '"total"', '\n', '\n   ', '{', '}', 'return']
const RARE = ['→', '—', '\t', '\\d+', '\u001b[0m', 'größe']
const SKILLS = Array.from({ length: 40 }, (_, at) => `shop:skill-${at}`)

const pick = (items) => items[Math.floor(random() * items.length)]
const sometimes = (share, act) => random() < share && act()
/** Mostly near the median, and now and then very much more. */
const around = (median) => Math.ceil(median * Math.exp(2.4 * (random() + random() + random() - 1.5)))

const uuid = () => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', () => pick('0123456789abcdef'))

function text(median, words = WORDS) {
  const word = () => pick(random() < 0.002 ? RARE : words)
  return Array.from({ length: around(median / 5) }, word).join(' ')
}

const path = () => `/home/dev/shop/src/${pick(WORDS)}/${pick(WORDS)}.js`

function command() {
  const stdout = text(500, CODE)
  const input = {
    command: `${pick(['', 'cd shop && '])}${pick(['git', 'npm', 'rg'])} ${text(60)}`,
    description: text(30),
  }
  return ['Bash', input, stdout, { stdout, stderr: '', interrupted: false, isImage: false }]
}

function read() {
  const [filePath, content] = [path(), text(3000, CODE)]
  const input = { file_path: filePath, limit: pick([undefined, undefined, 80]) }
  return ['Read', input, content, { type: 'text', file: { filePath, content, numLines: 80, startLine: 1 } }]
}

function edit() {
  const [filePath, before, after] = [path(), text(200, CODE), text(300, CODE)]
  const structuredPatch = [{ oldStart: 4, oldLines: 6, newStart: 4, newLines: 8, lines: after.split('\n') }]
  const input = { replace_all: false, file_path: filePath, old_string: before, new_string: after }
  return ['Edit', input, `${filePath} was updated.`, { filePath, originalFile: text(4000, CODE), structuredPatch }]
}

function search() {
  const filenames = Array.from({ length: around(5) }, path)
  return [pick(['Grep', 'Glob']), { pattern: pick(WORDS), path: 'src' }, filenames.join('\n'), { filenames }]
}

const task = () => ['TaskUpdate', { taskId: '1', status: 'completed' }, 'Updated task #1', { success: true }]
const TOOLS = [command, command, command, command, read, read, read, edit, edit, search, task]

function record(agent, fields) {
  const ids = { promptId: pick([undefined, uuid()]), entrypoint: pick([undefined, 'cli']) }
  return agent.wait(random() * 3).record({ userType: 'external', slug: 'round-each-line', ...ids, ...fields })
}

function progress(agent, toolUseID, data) {
  record(agent, { type: 'progress', data, toolUseID, parentToolUseID: toolUseID })
}

function usage(agent) {
  const [cached, written, output_tokens] = [agent.contextTokens, around(900), around(150)]
  const counts = {
    input_tokens: 3,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: cached,
    output_tokens,
  }
  const cache_creation = { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: written }
  const later = { server_tool_use: { web_search_requests: 0 }, iterations: [{ ...counts, type: 'message' }] }
  agent.contextTokens += written
  return { ...counts, cache_creation, service_tier: 'standard', inference_geo: '', ...pick([{}, {}, later]) }
}

/** One response, with a line for each of its blocks, and the result of its call. */
function step(agent) {
  const [[name, input, result, toolUseResult], id] = [pick(TOOLS)(), `toolu_${uuid().slice(12)}`]
  const head = { model: agent.model, id: `msg_${uuid().slice(12)}`, type: 'message', role: 'assistant' }
  const rest = { stop_reason: pick([null, 'tool_use']), stop_sequence: null, usage: usage(agent) }
  const respond = (block) =>
    record(agent, { message: { ...head, content: [block], ...rest }, requestId: `req_${id}`, type: 'assistant' })
  sometimes(0.2, () => respond({ type: 'thinking', thinking: text(400), signature: 'x'.repeat(around(900)) }))
  sometimes(0.5, () => respond({ type: 'text', text: text(160) }))
  respond({ type: 'tool_use', id, name, input, caller: { type: 'direct' } })

  const hook = { hookEvent: 'PostToolUse', hookName: `PostToolUse:${name}`, command: 'lint' }
  sometimes(0.8, () => progress(agent, id, { type: 'hook_progress', ...hook }))
  sometimes(0.25, () => progress(agent, id, { type: 'bash_progress', output: text(400), elapsedTimeSeconds: 3 }))
  const content = random() < 0.1 ? [{ type: 'text', text: result }] : result
  const block = { tool_use_id: id, type: 'tool_result', content, is_error: random() < 0.05 }
  record(agent, { type: 'user', message: { role: 'user', content: [block] }, toolUseResult })
  const attachment = { type: 'hook_success', ...hook, content: '', stdout: text(40), exitCode: 0 }
  sometimes(0.2, () => record(agent, { attachment, type: 'attachment' }))
}

function work(agent, steps) {
  for (let count = around(steps); count > 0; count--) step(agent)
  return agent
}

function turn(main) {
  const { sessionId } = main
  main.line({ type: 'file-history-snapshot', messageId: uuid(), snapshot: { trackedFileBackups: {} } })
  sometimes(0.4, () => main.line({ type: 'queue-operation', operation: 'enqueue', sessionId, content: text(200) }))
  main.wait(around(60)).prompt(text(200))
  sometimes(0.1, () => main.skill(pick(SKILLS), { body: text(4000) }))
  sometimes(0.2, () => main.hook('UserPromptSubmit', text(300)))
  sometimes(0.3, () => {
    const links = pick([['sidecar', 'result'], ['result']])
    const agent = main.dispatch('reviewer', { prompt: text(900), links, isBackground: random() < 0.3 })
    for (const line of work(agent, 6).lines.filter(() => links.length === 1)) {
      progress(main, agent.meta.toolUseId, { message: JSON.parse(line), type: 'agent_progress', agentId: agent.id })
    }
    agent.finish(text(1500))
  })
  work(main, 3).say(text(600), { isCacheLost: random() < 0.1 })
  record(main, { type: 'system', subtype: 'turn_duration', durationMs: 9000 })
  sometimes(0.02, () => main.compact({ summary: text(5000) }))
  sometimes(0.8, () => main.line({ type: pick(['last-prompt', 'mode', 'permission-mode', 'api-request']), sessionId }))
}

function invent() {
  const [version, model] = [pick(['2.1.40', '2.1.358']), pick(['claude-opus-4-6', 'claude-sonnet-4-5-20250929'])]
  const offers = random() < 0.3 ? { skillsOffered: SKILLS, title: text(40) } : {}
  const main = session({ id: uuid(), cwd: `/home/dev/${pick(WORDS)}`, version, model, ...offers })
  const tool = (name) => ({ name, description: text(900), input_schema: { type: 'object', required: ['path'] } })
  const shape = () => ({ system: [{ type: 'text', text: text(6000) }], tools: WORDS.map(tool) })
  sometimes(0.2, () => main.line({ type: 'api-request-shape', sessionId: main.sessionId, shape: shape() }))
  for (let count = around(2); count > 0; count--) turn(main)
  return main
}

export const usualSessions = () => filesOf(...Array.from({ length: SESSIONS }, invent))

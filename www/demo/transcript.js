/**
 * Builds invented Claude Code transcripts in the shapes that the program writes. It does no IO, so it also runs in the
 * page, as the demo; `folder.js` writes the result to disk.
 *
 *     const main = session({ title: 'Tidy up' }).prompt('Tidy the shop')
 *     main.dispatch('reviewer', { preloads: ['style-guide'] }).tool('Read', { file_path: 'a.js' }).finish('Fine.')
 *     main.say('Done.')
 *     writeFolder(directory, main.files())
 *
 * Every agent has a clock of its own, so agents that are dispatched before either is finished run in parallel.
 * Records are only ever added: to let a log grow, carry on and write it again.
 */

import { Meter, tokensOf } from './meter.js'

let sessionCount = 0

/** A subagent has a shorter system prompt and fewer tools than main. */
const AGENT_START_TOKENS = 9500

/**
 * Starts a session and returns its main agent. With `billing`, the options of a `Meter`, token counts follow from the
 * text and the pauses, and a response's `output` and `grow` have no effect.
 */
export function session(options = {}) {
  const number = ++sessionCount
  const {
    id = `5e551040-0000-4000-8000-${String(number).padStart(12, '0')}`,
    cwd = '/home/dev/shop',
    folder = cwd.replace(/[^a-zA-Z0-9]/g, '-'),
    branch = 'main',
    version = '2.1.358',
    startedAt = '2026-12-01T09:00:00Z',
    model = 'claude-opus-4-6',
    title,
    skillsOffered,
    agentTypesOffered,
    billing,
  } = options
  const shared = { id, number, cwd, folder, branch, version, billing, agents: [], idCount: 0 }
  const main = new Agent(shared, { model, now: Date.parse(startedAt) })
  if (title) main.line({ type: 'ai-title', aiTitle: title, sessionId: id })
  if (skillsOffered) main.record({ type: 'attachment', attachment: { type: 'skill_listing', names: skillsOffered } })
  if (agentTypesOffered) {
    main.record({ type: 'attachment', attachment: { type: 'agent_listing_delta', addedTypes: agentTypesOffered } })
  }
  return main
}

/** The files of several sessions, by path. */
export function filesOf(...sessions) {
  return Object.fromEntries(sessions.flatMap((main) => Object.entries(main.files())))
}

/**
 * Each call of `think`, `say`, `tool` or `skill` is one response, and takes these options: `output` tokens, `grow`
 * (tokens added to the context since the last response), and `isCacheLost` (the whole context is written again).
 */
class Agent {
  lines = []
  contextTokens = 0
  #shared
  #meter
  #lastUuid = null
  #run = null

  constructor(shared, { model, now, id = null, parent = null, meta = null, links = [] }) {
    this.#shared = shared
    this.#meter = shared.billing && new Meter(id ? { startTokens: AGENT_START_TOKENS } : shared.billing)
    Object.assign(this, { model, now, id, parent, meta, links, sessionId: shared.id, cwd: shared.cwd })
    shared.agents.push(this)
  }

  /** Where its transcript lies, below `projects`. */
  get path() {
    const base = `${this.#shared.folder}/${this.sessionId}`
    return this.id ? `${base}/subagents/agent-${this.id}.jsonl` : `${base}.jsonl`
  }

  /** Every file of the session, by its path below `projects`. */
  files() {
    const files = {}
    for (const agent of this.#shared.agents) {
      files[agent.path] = agent.lines.map((line) => `${line}\n`).join('')
      if (agent.links.includes('sidecar')) files[agent.path.replace(/jsonl$/, 'meta.json')] = JSON.stringify(agent.meta)
    }
    return files
  }

  /** Adds a line as it is: an object, or text such as a damaged record. */
  line(value) {
    this.lines.push(typeof value === 'string' ? value : JSON.stringify(value))
    return this
  }

  /** Adds a record with the fields that every record has. */
  record(fields) {
    const { id: sessionId, cwd, version, branch: gitBranch } = this.#shared
    const [parentUuid, uuid, timestamp] = [this.#lastUuid, this.#newId('u'), new Date(this.now).toISOString()]
    const place = { parentUuid, isSidechain: this.id !== null, agentId: this.id ?? undefined }
    this.#lastUuid = uuid
    return this.line({ ...place, ...fields, uuid, timestamp, cwd, sessionId, version, gitBranch })
  }

  wait(seconds) {
    this.now += Math.round(seconds * 1000)
    return this
  }

  /** A message to the agent: text, or content blocks. */
  prompt(content, fields = {}) {
    this.#meter?.add(content)
    return this.record({ type: 'user', message: { role: 'user', content }, ...fields })
  }

  /** A hook, such as `SessionStart` or `PostToolUse:Edit`, adds `text` to the context. */
  hook(hookName, text) {
    const content = `<system-reminder>\n${hookName} hook additional context: ${text}\n</system-reminder>`
    this.#meter?.add(content)
    const attachment = { type: 'hook_additional_context', content: [text], hookName, hookEvent: hookName.split(':')[0] }
    return this.record({ type: 'attachment', attachment, rendered: [{ content }] })
  }

  think(thinking, options) {
    return this.#respond({ type: 'thinking', thinking, signature: 'invented' }, 'end_turn', options)
  }

  say(text, options) {
    return this.#respond({ type: 'text', text }, 'end_turn', options)
  }

  /** A call and its result. More options: `result` (text or blocks), `error`, `seconds` and `toolUseResult`. */
  tool(name, input = {}, { result = 'ok', error, seconds = 1, toolUseResult, ...options } = {}) {
    const id = this.#call(name, input, options)
    return this.wait(seconds).#answer(id, error ?? result, error !== undefined, toolUseResult)
  }

  /** The model calls a skill. More options: `args`, `error` and the skill's `body`. */
  skill(skill, { args, error, body, ...options } = {}) {
    const id = this.#call('Skill', { skill, args }, options)
    if (error) return this.#answer(id, `<tool_use_error>${error}</tool_use_error>`, true)
    this.#answer(id, `Launching skill: ${skill}`, false, { success: true, commandName: skill })
    return this.prompt([this.#skillText(skill, body)], { isMeta: true, sourceToolUseID: id })
  }

  /** The user types `/skill args`. */
  typed(skill, { args = '', body } = {}) {
    const tags = `<command-message>${skill}</command-message>\n<command-name>/${skill}</command-name>`
    this.prompt(`${tags}\n<command-args>${args}</command-args>`)
    return this.prompt([this.#skillText(skill, body)], { isMeta: true })
  }

  /** The agent's definition lists the skill. */
  preload(skill, { body } = {}) {
    const tags = `<command-message>${skill}</command-message>\n<command-name>${skill}</command-name>`
    const header = { type: 'text', text: `${tags}\n<skill-format>true</skill-format>` }
    return this.prompt([header, this.#skillText(skill, body)], { isMeta: true })
  }

  /** Writes the task list, given as statuses by subject. */
  todos(statuses) {
    const todos = Object.entries(statuses).map(([content, status]) => ({ content, status, activeForm: content }))
    return this.tool('TodoWrite', { todos })
  }

  compact({ trigger = 'auto', postTokens = 9000, summary = 'The work so far, in short.' } = {}) {
    this.#meter?.clear()
    if (this.#meter) postTokens = this.#meter.contextTokens + tokensOf(summary)
    const compactMetadata = { trigger, preTokens: this.contextTokens, postTokens, durationMs: 20_000 }
    this.wait(20).record({ type: 'system', subtype: 'compact_boundary', compactMetadata })
    this.contextTokens = postTokens
    return this.prompt(summary, { isCompactSummary: true })
  }

  apiError(text = 'API Error: 500 Internal server error', fields = {}) {
    const usage = { input_tokens: 0, output_tokens: 0 }
    const content = [{ type: 'text', text }]
    const message = { id: this.#newId('local'), role: 'assistant', model: '<synthetic>', content, usage }
    return this.wait(2).record({ message, type: 'assistant', isApiErrorMessage: true, ...fields })
  }

  /** A request is refused until `resetsAt`, by a limit such as `five_hour` or `seven_day_opus`. */
  refused(resetsAt, rateLimitType = 'five_hour') {
    const quotaLimits = { status: 'rejected', resetsAt: Date.parse(resetsAt) / 1000, rateLimitType }
    return this.apiError("You've hit your limit", { error: 'rate_limit', quotaLimits })
  }

  /** The session's later records are on this branch. */
  checkout(branch) {
    this.#shared.branch = branch
    return this
  }

  /** Opens a pull request from the current branch. Without `isCreated`, only the link to it is logged. */
  pullRequest(prNumber, { prRepository = 'acme/shop', isCreated = true } = {}) {
    const prUrl = `https://git.example/${prRepository}/pull/${prNumber}`
    const toolUseResult = isCreated ? { gitOperation: { pr: { number: prNumber, url: prUrl, action: 'created' } } } : {}
    this.tool('Bash', { command: 'gh pr create --fill' }, { result: prUrl, toolUseResult })
    const timestamp = new Date(this.now).toISOString()
    return this.line({ type: 'pr-link', sessionId: this.sessionId, prNumber, prUrl, prRepository, timestamp })
  }

  /** The program's own total, as it writes it on a clean exit. */
  costState(totalCostUSD) {
    return this.line({ type: 'cost-state', totalCostUSD, sessionId: this.sessionId })
  }

  /**
   * Starts an agent and returns it. End it with `finish`, `fail` or `interrupt`, or leave it unfinished.
   * `links` is the evidence that is written: any of `sidecar`, `result` and `progress`.
   */
  dispatch(type, options = {}) {
    const { description = `Work as ${type}`, prompt = `${description}.`, model = 'claude-sonnet-4-6', name } = options
    const { preloads = [], isBackground = false, links = ['sidecar', 'result'], id = this.#newId('a') } = options
    const input = { description, prompt, subagent_type: type, name, run_in_background: isBackground }
    const toolUseId = this.#call('Agent', input)
    const meta = { agentType: type, description, toolUseId, parentAgentId: this.id ?? undefined, name }
    const agent = new Agent(this.#shared, { model, now: this.now, id, parent: this, meta, links })
    agent.#run = { toolUseId, isBackground }
    if (isBackground) {
      const launched = { isAsync: true, status: 'async_launched', agentId: id }
      this.#answer(toolUseId, `Async agent launched successfully.\nagentId: ${id}`, false, launched)
    }
    agent.prompt(prompt)
    for (const skill of preloads) agent.preload(skill)
    return agent
  }

  /** Starts an agent that no call started, such as a warm-up, and returns it. */
  helper(prompt = 'Warmup', { model = 'claude-haiku-4-5', id = this.#newId('a') } = {}) {
    return new Agent(this.#shared, { model, now: this.now, id }).prompt(prompt)
  }

  /** Runs a skill as an agent of its own, and returns that agent. */
  forkSkill(skill, { model = this.model, body } = {}) {
    const toolUseId = this.#call('Skill', { skill })
    const meta = { agentType: 'general-purpose', parentAgentId: this.id ?? undefined }
    const fields = { model, now: this.now, id: this.#newId('a'), parent: this, meta, links: ['sidecar', 'result'] }
    const agent = new Agent(this.#shared, fields)
    agent.#run = { toolUseId, skill }
    return agent.prompt(this.#skillText(skill, body).text, { isMeta: true })
  }

  /** Its parent sends it more work, which runs in the background. */
  resume(message) {
    const { parent, id } = this
    const toolUseId = parent.#call('SendMessage', { to: id, message })
    parent.#answer(toolUseId, `Resuming agent ${id}`, false, { success: true, resumedAgentId: id })
    this.#run = { toolUseId, isBackground: true }
    this.now = parent.now
    return this.prompt(message, { isMeta: true, origin: { kind: 'coordinator' } })
  }

  finish(text = 'Done.', options) {
    return this.say(text, options).#report('completed', text)
  }

  fail(text = 'API Error: 500 Internal server error') {
    return this.apiError(text).#report('failed', text)
  }

  interrupt() {
    const text = '[Request interrupted by user]'
    return this.prompt([{ type: 'text', text }]).#report('killed', text)
  }

  #report(status, text) {
    const { parent, id } = this
    const { toolUseId, isBackground, skill } = this.#run
    parent.now = Math.max(parent.now, this.now)
    if (isBackground) {
      const tags = `<task-id>${id}</task-id>\n<tool-use-id>${toolUseId}</tool-use-id>\n<status>${status}</status>`
      const notification = `<task-notification>\n${tags}\n<summary>${text}</summary>\n</task-notification>`
      parent.prompt(notification, { origin: { kind: 'task-notification' } })
    } else if (status !== 'completed') {
      parent.#answer(toolUseId, text, true)
    } else {
      const agentId = this.links.includes('result') ? id : undefined
      const result = { status: skill ? 'forked' : status, commandName: skill, agentId }
      parent.#answer(toolUseId, [{ type: 'text', text }], false, result)
    }
    return this
  }

  #call(name, input, options) {
    const id = this.#newId('toolu_')
    this.#respond({ type: 'tool_use', id, name, input }, 'tool_use', options)
    return id
  }

  #answer(toolUseId, content, isError, toolUseResult) {
    const block = { type: 'tool_result', tool_use_id: toolUseId, content, is_error: isError || undefined }
    return this.prompt([block], { toolUseResult: isError ? `Error: ${content}` : toolUseResult })
  }

  #respond(block, stopReason, options = {}) {
    const usage = this.#meter?.bill(block, this.now, options.isCacheLost) ?? this.#scriptedUsage(options)
    this.contextTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
    const seconds = this.#meter ? 2.5 + usage.output_tokens / 45 : 1 + usage.output_tokens / 100
    const head = { id: this.#newId('msg_'), type: 'message', role: 'assistant', model: this.model }
    const message = { ...head, content: [block], stop_reason: stopReason, usage }
    this.wait(seconds).record({ message, requestId: this.#newId('req_'), type: 'assistant' })
    if (this.#run && this.links.includes('progress')) {
      const data = { type: 'agent_progress', agentId: this.id, message: JSON.parse(this.lines.at(-1)) }
      this.parent.record({ type: 'progress', data, parentToolUseID: this.#run.toolUseId })
    }
    return this
  }

  #scriptedUsage({ output = 200, grow = this.contextTokens ? 1000 : 10_000, isCacheLost = false }) {
    const cached = isCacheLost ? 0 : this.contextTokens
    const fresh = Math.min(4, grow)
    return {
      input_tokens: fresh,
      cache_creation_input_tokens: this.contextTokens + grow - cached - fresh,
      cache_read_input_tokens: cached,
      output_tokens: output,
    }
  }

  #skillText(skill, body = `# ${skill}\n\nFollow the rules of ${skill}.`) {
    const text = `Base directory for this skill: ${this.#shared.cwd}/.claude/skills/${skill}\n\n${body}`
    return { type: 'text', text }
  }

  /** Unique across sessions too, because a response id that two sessions share means copied history. */
  #newId(prefix) {
    const hex = (number) => number.toString(16).padStart(8, '0')
    return prefix + hex(this.#shared.number) + hex(++this.#shared.idCount)
  }
}

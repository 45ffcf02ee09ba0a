/** The ordinary work between the moments that the demo is about, with the habits that make it cost more than it need. */

import {
  functionOf,
  MODULES,
  matchesOf,
  ORDERS,
  PRICE_LIST,
  skillBody,
  sourceOf,
  TABLES,
  testReport,
  thoughtOn,
} from './texts.js'
import { session } from './transcript.js'

const SKILLS_OFFERED = [
  ...['changelog', 'money-rules', 'stock-audit', 'style-guide', 'test-plan', 'release-notes', 'sql-review'],
  ...['price-survey', 'translate', 'seo-check', 'house-rules'],
]

const AGENT_TYPES_OFFERED = ['Explore', 'builder', 'planner', 'reviewer', 'tester', 'designer', 'translator']

/** The warehouse loads many MCP tools, and keeps its cache for an hour. */
const BILLING = {
  shop: { startTokens: 17_000 },
  handbook: { startTokens: 15_500 },
  warehouse: { startTokens: 46_000, cacheMinutes: 60 },
}

const HOUSE_RULES = `---\nname: house-rules\ndescription: Use before any work on the shop\n---\n\n${skillBody('house-rules', 21_000)}`

/** Starts a session in one of the three projects. In the shop, a hook puts a skill into every session. */
export function sessionIn(project, options) {
  const usual = { model: 'claude-opus-4-5', skillsOffered: SKILLS_OFFERED, agentTypesOffered: AGENT_TYPES_OFFERED }
  const main = session({ ...usual, cwd: `/home/dev/${project}`, billing: BILLING[project], ...options })
  return project === 'shop' ? main.hook('SessionStart', HOUSE_RULES) : main
}

/** Adds `steps` tool calls. They vary, but the same way every time. */
export function work(agent, steps, { edits = false } = {}) {
  for (let step = 0; step < steps; step++) {
    const roll = Math.floor(Math.abs(Math.sin(agent.now / 1000)) * 1e6) % 97
    const module = MODULES[roll % MODULES.length]
    const file_path = `${agent.cwd}/src/${module}.ts`
    if (roll % 5 === 0) agent.think(thoughtOn(module, 12 + (roll % 30)))
    if (edits && roll % 3 === 0) {
      const old_string = functionOf(module, roll % 9)
      const changed = old_string.replace(/=> (line\.\w+)\)\)/, '=> $1 + extrasOf(line)))')
      const new_string = `${changed}\n${functionOf(module, roll + 28)}`
      agent.tool('Edit', { file_path, old_string, new_string }, { result: `Updated ${file_path}.`, seconds: 0.1 })
    } else if (roll % 7 === 1) {
      const result = testReport(module, 20 + roll)
      agent.tool('Bash', { command: `npm test -- ${module}` }, { result, seconds: 8 + (roll % 25) })
    } else if (roll % 4 === 2) {
      const result = matchesOf('cents', 6 + (roll % 40))
      agent.tool('Grep', { pattern: `line\\.cents`, path: 'src' }, { result, seconds: 0.2 })
    } else {
      agent.tool('Read', { file_path }, { result: sourceOf(module), seconds: 0.05 })
    }
  }
  return agent
}

/** Reads a large fixture whole. */
export function readOrders(agent) {
  return agent.tool('Read', { file_path: `${agent.cwd}/fixtures/orders.json` }, { result: ORDERS, seconds: 0.1 })
}

/** The shop's instructions still name a package manager that is gone, so each session finds that out again. */
export function runLint(agent) {
  agent.tool('Bash', { command: 'pnpm lint' }, { error: 'Exit code 127\n/bin/bash: line 1: pnpm: command not found' })
  return agent.tool('Bash', { command: 'npm run lint' }, { result: 'No problems.', seconds: 11 })
}

/** Types out a whole table that a script could have written. */
export function writePriceList(agent) {
  const file_path = `${agent.cwd}/generated/price-list.json`
  return agent.tool('Write', { file_path, content: PRICE_LIST }, { result: `Updated ${file_path}.`, seconds: 0.1 })
}

export function waitForChecks(agent) {
  return agent.tool('Bash', { command: 'sleep 150 && gh pr checks' }, { result: 'All checks passed.', seconds: 152 })
}

/** Loads a deferred tool, which costs the cache, and gets a huge answer from it. */
export function listTables(agent) {
  const tool_name = 'mcp__database__list_tables'
  agent.tool('ToolSearch', { query: `select:${tool_name}` }, { result: [{ type: 'tool_reference', tool_name }] })
  return agent.tool(tool_name, { schema: 'public' }, { result: TABLES, seconds: 3, isCacheLost: true })
}

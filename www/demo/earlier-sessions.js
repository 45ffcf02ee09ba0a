/** Three weeks of smaller sessions, so that the library has days to chart and runs to compare. */

import { listTables, readOrders, runLint, sessionIn, waitForChecks, work, writePriceList } from './routine.js'
import { skillBody } from './texts.js'

const AGENTS = {
  Explore: { model: 'claude-haiku-4-5', description: 'Look around' },
  builder: { model: 'claude-sonnet-4-5', description: 'Make the change', preloads: ['style-guide'] },
  tester: { model: 'claude-haiku-4-5', description: 'Run the tests', calls: 'test-plan' },
  reviewer: { model: 'claude-opus-4-5', description: 'Review it', preloads: ['style-guide', 'money-rules'] },
}

/** The day of December, the project, the title, the agents with their steps, and a skill that the user typed. */
const SESSIONS = [
  [1, 'shop', 'Fix the tax on shipping', { builder: 14, tester: 8 }],
  [2, 'warehouse', 'Import the supplier’s stock list', { Explore: 10, builder: 26, tester: 9 }],
  [4, 'shop', 'Add discount codes', { Explore: 14, builder: 30, tester: 10, reviewer: 22 }, 'changelog'],
  [7, 'handbook', 'Explain how refunds work', {}],
  [8, 'warehouse', 'Speed up the stock query', { Explore: 12, builder: 16, reviewer: 9 }, 'sql-review'],
  [10, 'shop', 'Move receipts to the new template', { builder: 34, tester: 12, reviewer: 18 }],
  [11, 'handbook', 'Write the release notes', { Explore: 8 }, 'release-notes'],
  [14, 'warehouse', 'Warn when stock runs low', { builder: 20, tester: 7 }],
  [15, 'shop', 'Split an order across parcels', { Explore: 18, builder: 38, tester: 14, reviewer: 26 }, 'changelog'],
  [17, 'shop', 'Add gift cards to checkout', { Explore: 12, builder: 28, tester: 11, reviewer: 16 }, 'changelog'],
]

/** On this day the five-hour usage limit was reached. */
const LIMITED_DAY = 15

export function earlierSessions() {
  return SESSIONS.map(([day, project, title, agents, typed]) => {
    const main = sessionIn(project, {
      id: `d3a0${(day * 2749).toString(16).padStart(4, '0')}-7c1e-4b52-8f36-91a4e6c0b7d2`,
      title,
      branch: title.toLowerCase().split(' ').slice(-2).join('-'),
      startedAt: new Date(Date.UTC(2026, 11, day, 9 + (day % 6), (day * 7) % 60)).toISOString(),
    })
    work(main.prompt(`${title}.`), 8 + (day % 5))
    if (project === 'shop') readOrders(main)
    if (project === 'warehouse') listTables(work(main, 9))
    work(main, 6)
    for (const [type, steps] of Object.entries(agents)) {
      const { calls, preloads = [], ...options } = AGENTS[type]
      const agent = main.dispatch(type, options)
      for (const skill of preloads) agent.preload(skill, { body: skillBody(skill, 9000) })
      if (calls) agent.skill(calls, { body: skillBody(calls, 5200) })
      if (project === 'shop' && type !== 'tester') readOrders(agent)
      work(agent, steps, { edits: type === 'builder' })
      if (day === 10 && type === 'tester') agent.fail()
      else agent.finish()
    }
    if (project === 'shop') writePriceList(runLint(main))
    if (agents.reviewer) waitForChecks(main.pullRequest(100 + day, { prRepository: `acme/${project}` }))
    if (day === LIMITED_DAY) waitForLimit(main)
    if (typed) main.typed(typed, { body: skillBody(typed, 2400) })
    return work(main, 7, { edits: true }).say('Done, and the tests pass.')
  })
}

function waitForLimit(main) {
  const resetsAt = `2026-12-${LIMITED_DAY}T15:00:00Z`
  main.refused(resetsAt)
  main.wait((Date.parse(resetsAt) - main.now) / 1000 + 240).prompt('Go on.')
}

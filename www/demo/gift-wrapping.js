/** The session that the demo opens on: a long run in which most things that can go wrong do. */

import { listTables, readOrders, sessionIn, work } from './routine.js'
import { skillBody, testReport, thoughtOn } from './texts.js'

const OPUS = 'claude-opus-4-5'
const SONNET = 'claude-sonnet-4-5'
const HAIKU = 'claude-haiku-4-5'

/** A drawing of a wrapped parcel. */
const PARCEL_PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAGAAAABgCAMAAADVRocKAAAADFBMVEX09fpcbNn1tzFDU8/nX1XGAAAAmUlEQVR42u3VQQ6AMAhEUR3vf2ejSRcmpQVBo8mfZRl4O10WQgj5eKS6lrE6X/Z0hstKV2bbyjUcgBIFH2BdmIwjgOLTIKDgMA4oMrsFXM/YkwQgxyAHaPaeBjR8rgCOW93HOqCb3Bf7yesOourHU3Z9G6YdHrcAAAAAAM6sVhpgFpzfbAAAAAAAAAAAAAAAAACAHwGEEPJ2dhLaGFXnt5C3AAAAAElFTkSuQmCC'

const TASKS = ['Plan the change', 'Charge for wrapping', 'Add the checkout option', 'Review', 'Print gift notes']

export function giftWrapping() {
  const main = sessionIn('shop', {
    id: '6f1d2c84-3b7a-4e59-9a10-5c2e8d47b3f1',
    title: 'Add gift wrapping to checkout',
    branch: 'gift-wrapping',
    startedAt: '2026-12-18T09:12:00Z',
  })
  main.helper().say('Ready.')
  main.helper().say('Ready.')
  main.prompt([
    { type: 'text', text: 'Add **gift wrapping** to checkout: €3.50 an item, with an optional note. Use this icon.' },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PARCEL_PNG } },
  ])
  main.think('This touches prices, tax and the checkout page. A plan first, then builders in parallel.')
  progress(listTables(work(main, 12)), 0)
  plan(main)
  progress(main, 1)
  build(main)
  progress(main, 3)
  const reviewer = review(main)
  main.say('The review found a rounding error in refunds. Shall I fix it in this branch?')

  // After lunch the prompt caches have expired, and the reviewer loads its skills again.
  main.wait(95 * 60).prompt('Yes, fix it.')
  main.think('Round once, on the order total.')
  work(main, 7, { edits: true })
  reviewer.resume('Check the refund fix too.').preload('style-guide', { body: STYLE })
  reviewer.preload('money-rules', { body: MONEY }).think('Only refunds changed.')
  work(reviewer, 8).finish('The refund fix is right.')
  work(main.forkSkill('stock-audit', { model: HAIKU }), 8).finish('There is paper for 140 parcels.')
  main.say('Refunds are fixed and reviewed, and there is enough paper in stock.').wait(70)
  main.typed('changelog', { args: 'gift wrapping', body: skillBody('changelog', 2400) })
  progress(work(main, 4, { edits: true }), 4)
  return main.say(`## Gift wrapping is in

| Part | State |
|---|---|
| Price and tax | done, with tests |
| Checkout option | done |
| Printed gift notes | **not started** |

The browser tests still need a free port. Run them with \`npm run e2e\` before you merge.`)
}

function progress(main, done) {
  const statusAt = (index) => (index < done ? 'completed' : index === done && done < 4 ? 'in_progress' : 'pending')
  main.todos(Object.fromEntries(TASKS.map((task, index) => [task, statusAt(index)])))
}

function plan(main) {
  const prompt = 'Plan gift wrapping for the checkout. Say which modules change, and split the work for two builders.'
  const planner = main.dispatch('planner', { description: 'Split the work', prompt, model: OPUS })
  work(planner.skill('test-plan', { args: 'gift wrapping', body: skillBody('test-plan', 5200) }), 3)
  const prices = planner.dispatch('Explore', { description: 'Find where prices add up', model: HAIKU })
  const form = planner.dispatch('Explore', { description: 'Map the checkout form', model: HAIKU })
  work(prices, 16).finish('Totals are added up in `price.ts`, and again in `refund.ts`.')
  work(form, 11).finish('The form is built from `fields.ts`.')
  work(planner, 3).finish(
    '1. **Prices:** add `extrasOf(line)` to every total.\n2. **Checkout:** a tick box and a note.',
  )
}

function build(main) {
  const builder = (description) =>
    main.dispatch('builder', { description, model: SONNET, isBackground: true }).preload('style-guide', { body: STYLE })
  const prices = builder('Charge for wrapping').preload('money-rules', { body: MONEY })
  const form = builder('Add the checkout option')
  work(form, 12, { edits: true }).fail('API Error: 529 Overloaded')
  const retry = builder('Add the option, again')
  work(retry, 24, { edits: true }).skill('a11y-check', { error: 'Unknown skill: a11y-check' })

  const browser = retry.dispatch('tester', { description: 'Run the browser tests', model: HAIKU })
  work(browser.skill('test-plan', { body: skillBody('test-plan', 5200) }), 3)
  const error = 'Error: listen EADDRINUSE: address already in use :::3000'
  for (let attempt = 0; attempt < 5; attempt++) {
    browser.wait(12).tool('Bash', { command: 'npm run e2e' }, { error, seconds: 19 })
  }
  browser.interrupt()

  work(readOrders(prices), 40, { edits: true })
  const unit = prices.dispatch('tester', { description: 'Run the unit tests', model: HAIKU })
  work(unit, 5).tool('Bash', { command: 'npm test' }, { result: testReport('wrapping', 300), seconds: 48 })
  unit.finish('All 300 tests pass.')
  work(prices, 6, { edits: true }).finish('Wrapping is charged per item, and taxed like the item.')
  work(retry, 4).finish('The option is in. The browser tests could not start: port 3000 is taken.')
}

function review(main) {
  const prompt = 'Review the gift wrapping branch. Read every module that touches money, and check the rounding.'
  const reviewer = main.dispatch('reviewer', { description: 'Review the branch', prompt, model: OPUS })
  reviewer.preload('style-guide', { body: STYLE }).preload('money-rules', { body: MONEY })
  reviewer.think('Start from the totals, and follow each caller.')
  readOrders(work(reviewer, 4))
  while (reviewer.contextTokens < 142_000) work(reviewer, 1)
  readOrders(reviewer).think('That is the same fixture as before.')
  reviewer.compact({ summary: `Every total is checked. Refunds and invoices are left.\n\n${thoughtOn('order', 90)}` })
  const file_path = `${main.cwd}/.claude/skills/sql-review/SKILL.md`
  reviewer.tool('Read', { file_path }, { result: skillBody('sql-review', 1500) })
  return work(readOrders(reviewer), 22).finish(`One real problem:

- \`refund.ts\` rounds each line, so three wrapped items refund **one cent** too much.

\`\`\`ts
const refund = round(sum(lines.map(withExtras)))
\`\`\``)
}

const STYLE = skillBody('style-guide', 9000)
const MONEY = skillBody('money-rules', 14_000)

/** The ordinary work between the moments that the demo is about. */

export const SKILLS_OFFERED = [
  ...['changelog', 'money-rules', 'stock-audit', 'style-guide', 'test-plan', 'release-notes', 'sql-review'],
  ...['price-survey', 'translate', 'seo-check'],
]

const MODULES = ['cart', 'checkout', 'order', 'price', 'tax', 'invoice', 'stock', 'shipping', 'refund', 'receipt']

/** A skill's text, about `chars` long. */
export function skillBody(skill, chars) {
  const rule =
    '- Name the rule that a change breaks, show the line, and propose the smallest fix that keeps the tests green.\n'
  return `# ${skill}\n\n${rule.repeat(Math.ceil(chars / rule.length))}`
}

/** Adds `steps` tool calls that each grow the context by about `grow` tokens. They vary, but the same way every time. */
export function work(agent, steps, { grow = 2500, edits = false } = {}) {
  for (let step = 0; step < steps; step++) {
    const roll = Math.floor(Math.abs(Math.sin(agent.now / 1000)) * 1e6) % 97
    const name = MODULES[roll % MODULES.length]
    const file_path = `src/${name}.ts`
    const usage = { grow: Math.round(grow * (0.4 + roll / 80)), output: 150 + roll * 9 }
    agent.wait(roll % 11)
    if (edits && roll % 3 === 0) {
      const before = `export function ${name}Total(lines: Line[]) {\n  return sum(lines.map((line) => line.cents))\n}`
      const new_string = before.replace('line.cents', 'line.cents + extrasOf(line)')
      agent.tool('Edit', { file_path, old_string: before, new_string }, { ...usage, result: `Updated ${file_path}.` })
    } else if (roll % 7 === 1) {
      const result = `PASS tests/${name}.test.ts\nTests: ${6 + (roll % 20)} passed`
      agent.tool('Bash', { command: `npm test -- ${name}` }, { ...usage, result, seconds: 8 + (roll % 25) })
    } else if (roll % 4 === 2) {
      const result = `${file_path}:${roll}: export function ${name}Total(lines: Line[]) {`
      agent.tool('Grep', { pattern: `${name}Total`, path: 'src' }, { ...usage, result, seconds: 0.2 })
    } else {
      const result = `1\timport { sum } from '../../scripts/demo/money'\n2\t\n3\texport function ${name}Total(lines: Line[]) {\n4\t  …`
      agent.tool('Read', { file_path }, { ...usage, result, seconds: 0.05 })
    }
  }
  return agent
}

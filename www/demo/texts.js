/** The files, command output and skills of an invented shop. Each is made of a few patterns, to keep the page small. */

export const MODULES = [
  'cart',
  'checkout',
  'order',
  'price',
  'tax',
  'invoice',
  'stock',
  'shipping',
  'refund',
  'receipt',
]

const FIELDS = ['cents', 'discount', 'weight', 'vat', 'quantity', 'deposit', 'postage']
const VERBS = ['total', 'round', 'split', 'check', 'merge', 'convert']
const GOODS = ['teapot', 'mug', 'apron', 'candle', 'kettle', 'saucer', 'tray', 'whisk', 'jug']

const pick = (list, at) => list[at % list.length]
const capital = (word) => word[0].toUpperCase() + word.slice(1)
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))

/** A function of a module. The same `at` always gives the same one. */
export function functionOf(module, at) {
  const [verb, field] = [pick(VERBS, at), pick(FIELDS, at)]
  return `/** Works out the ${field} of the ${module} from its lines, in whole units. */
export function ${verb}${capital(field)}(${module}: ${capital(module)}, lines: Line[]): number {
  if (lines.length === 0) throw new ${capital(module)}Error('no lines to ${verb}')
  const kept = lines.filter((line) => line.${pick(FIELDS, at + 3)} !== undefined)
  return round(sum(kept.map((line) => line.${field})), ${module}.currency)
}
`
}

/** A file as the Read tool gives it, with line numbers. */
export function numbered(text) {
  return text
    .split('\n')
    .map((line, at) => `${at + 1}\t${line}`)
    .join('\n')
}

const SOURCES = new Map(
  MODULES.map((module, at) => {
    const functions = times(9 + ((at * 7) % 19), (index) => functionOf(module, index))
    return [module, numbered([`import { round, sum } from './money'\n`, ...functions].join('\n'))]
  }),
)

export const sourceOf = (module) => SOURCES.get(module)

export function testReport(module, tests) {
  const line = (at) =>
    `  ✓ can ${pick(VERBS, at)} the ${pick(FIELDS, at)} of ${1 + (at % 5)} lines (${1 + (at % 9)} ms)`
  return [`PASS tests/${module}.test.ts`, ...times(tests, line), `Tests: ${tests} passed`].join('\n')
}

export function matchesOf(field, count) {
  const line = (at) =>
    `src/${pick(MODULES, at)}.ts:${7 + at * 7}:  return round(sum(kept.map((line) => line.${field})))`
  return times(count, line).join('\n')
}

/** A fixture that is just small enough to be read whole. */
export const ORDERS = numbered(
  `[\n${times(640, (at) => {
    const order = {
      id: 41_000 + at,
      item: pick(GOODS, at * 4),
      quantity: 1 + (at % 4),
      cents: 450 + ((at * 137) % 5200),
    }
    return `  ${JSON.stringify({ ...order, vat: pick([7, 19], at), paid: `2026-11-${10 + (at % 20)}`, country: pick(['DE', 'FR', 'NL'], at) })}`
  }).join(',\n')}\n]`,
)

export const PRICE_LIST = JSON.stringify(
  times(260, (at) => ({
    sku: 7000 + at,
    item: pick(GOODS, at),
    cents: 450 + ((at * 211) % 5200),
    vat: pick([7, 19], at),
  })),
  null,
  1,
)

/** What a database server answers when asked for its tables. */
export const TABLES = JSON.stringify(
  times(70, (at) => ({
    table: `${pick(MODULES, at)}_${pick(['lines', 'log', 'archive', 'drafts', 'totals', 'notes', 'rates'], at)}`,
    rows: 120 + ((at * 7919) % 90_000),
    columns: FIELDS.map((name) => ({ name, type: 'integer', nullable: at % 2 === 0 })),
  })),
  null,
  1,
)

const RULES = [
  'Name the rule that a change breaks, show the line, and propose the smallest fix that keeps the tests green.',
  'Keep amounts in whole cents, and round once, where the total is shown.',
  'Give every exported function a test that fails without it.',
  'Prefer a plain word to a clever one, in code and in what the customer reads.',
  'Leave a file as tidy as you found it, and say what you did not check.',
]

/** A skill's text, about `chars` long. */
export function skillBody(skill, chars) {
  return [`# ${skill}\n`, ...times(Math.ceil(chars / 80), (at) => `- ${pick(RULES, at)}`)].join('\n')
}

/** The model's thoughts before a change to `module`. */
export function thoughtOn(module, length) {
  const sentence = (at) =>
    pick(
      [
        `The ${pick(FIELDS, at)} is added up in ${module}.ts, so a change there reaches ${pick(MODULES, at)}.ts too.`,
        `If I ${pick(VERBS, at)} each line first, the total can be a cent off.`,
        `The tests cover an empty ${module}, but not one whose ${pick(FIELDS, at + 2)} is missing.`,
      ],
      at,
    )
  return times(length, sentence).join(' ')
}

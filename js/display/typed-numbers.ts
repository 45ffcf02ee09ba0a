/** Numbers as people type them. Each reader throws, with the reason, rather than guess. */

const MULTIPLES: Record<string, number> = { k: 1e3, m: 1e6 }
/** No model's window is smaller, so `200` is a slip for `200k`. */
const LEAST_WINDOW = 1000

/** `200000`, `200,000`, `200.000`, `200 000`, `200k`, `1.5M` or `1,5 M`. */
export function readWindow(typed: string): number {
  const text = tidy(typed).replace(/tokens?$/, '')
  const multiple = MULTIPLES[text.slice(-1)]
  const digits = multiple ? text.slice(0, -1) : text
  const isGrouped = !multiple && /^\d{1,3}([,.]\d{2,3})*[,.]\d{3}$/.test(digits)
  const value = isGrouped ? Number(digits.replace(/[,.]/g, '')) : decimal(digits, 'such as 200k or 1M')
  const tokens = Math.round(value * (multiple ?? 1))
  if (tokens < LEAST_WINDOW) throw new Error('is too small for a window. Write it like 200k or 1M')
  if (!Number.isSafeInteger(tokens)) throw new Error('is too large for a window')
  return tokens
}

/** `2.5`, `2,5` or `$2.50`. */
export function readDollars(typed: string): number {
  return decimal(tidy(typed).replace(/^(us)?\$|\$$|usd$/g, ''), 'of dollars such as 2.5')
}

/** `80`, `83.5%` or `83,5 %`. */
export function readPercent(typed: string): number {
  return decimal(tidy(typed).replace(/%$/, ''), 'such as 80')
}

/** Without spaces and the marks that only ever group digits, and with full-width signs made plain. */
function tidy(typed: string): string {
  return typed
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}_'’]/gu, '')
}

function decimal(text: string, example: string): number {
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new Error(`could be ${text.replace(',', '.')} or ${text.replace(',', '')}. Write one of those`)
  }
  if (!/^(\d+[,.]?\d*|[,.]\d+)(e[+-]?\d{1,2})?$/.test(text)) throw new Error(`is not a number ${example}`)
  return Number(text.replace(',', '.'))
}

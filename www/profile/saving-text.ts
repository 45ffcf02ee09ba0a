/** A saving in few words. It is an estimate, so from $10 on it has no cents. */

import { count, dollars } from '../lib/format.js'

type Range = readonly [number, number]

/** `$70`, `$29–80`, `−$12` for a loss, or `−$49 to $21`. */
export function savingText(range: Range): string {
  const [low, high] = range.map(amountsLike(range))
  if (range[0] >= 0) return low === high ? `$${low}` : `$${low}–${high}`
  if (range[1] > 0) return `−$${low} to $${high}`
  return low === high ? `−$${low}` : `−$${high}–${low}`
}

/** `$120–165 less, 19–27%`. */
export function totalText([low, high]: Range, totalUsd: number): string {
  if (Math.max(-low, high) < 0.005) return `no change to ${dollars(totalUsd)}`
  if (low < 0 && high > 0) return `from ${savingText([-low, -low])} more to ${savingText([high, high])} less`
  const sizes: Range = low < 0 ? [-high, -low] : [low, high]
  const [least, most] = sizes.map((usd) => Math.round((usd / totalUsd) * 100))
  const share = most === 0 ? '<1' : least === most ? least : `${least}–${most}`
  return `${savingText(sizes)} ${low < 0 ? 'more' : 'less'}, ${share}%`
}

/** Both ends of a range get the same number of decimals. */
function amountsLike([low, high]: Range): (usd: number) => string {
  const isLarge = Math.max(-low, high) >= 10
  return (usd) => (isLarge ? count(Math.abs(usd)) : Math.abs(usd).toFixed(2))
}

/** Text for a terminal. */

import type { Tier } from '../../model.js'

const CODES = { bold: 1, dim: 2, red: 31, green: 32, amber: 33, magenta: 35 }

export type Colour = keyof typeof CODES
export type Paint = (colour: Colour | undefined, text: string) => string

export const TIER_COLOURS: Record<Tier, Colour | undefined> = {
  nominal: undefined,
  low: undefined,
  warning: 'magenta',
  critical: 'red',
  emergency: 'red',
}

export function painter(isWanted: boolean): Paint {
  const isOn = isWanted && !process.env.NO_COLOR
  return (colour, text) => (isOn && colour && text ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text)
}

/** Log text on one line, without anything that could move the cursor, set a colour or reorder what follows. */
export function printable(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]+/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd')
}

/** The same for text that keeps its lines and tabs. */
export function printableLines(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd')
}

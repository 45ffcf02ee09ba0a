/** Columns and paragraphs. Text from logs is made printable here. */

import stringWidth from 'fast-string-width'
import { type Colour, type Paint, printable } from '../common/terminal.js'

export type Cell = [text: string, colour?: Colour]

/** Lines of a table. A heading that starts with `>` is that of numbers, which are set to the right. */
export function columns(headings: readonly string[], cells: readonly Cell[][], paint: Paint): string[] {
  const header = headings.map((heading): Cell => [heading.replace('>', ''), 'dim'])
  const rows = [header, ...cells].map((row) => row.map(([text, colour]) => ({ text: printable(text), colour })))
  const widths = headings.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, stringWidth(row[at]?.text ?? '')), 0),
  )
  return rows.map((row) =>
    row
      .map(({ text, colour }, at) => {
        const padding = ' '.repeat((widths[at] ?? 0) - stringWidth(text))
        return headings[at]?.startsWith('>') ? padding + paint(colour, text) : paint(colour, text) + padding
      })
      .join('  ')
      .trimEnd(),
  )
}

export function shorten(text: string, length: number): string {
  const characters = [...text]
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text
}

/** `lead`, then the text, broken between words so that it hangs beside the lead. A pipe gets one line. */
export function hanging(lead: string, text: string, width: number): string[] {
  const room = width - lead.length - 1
  const pattern = Number.isFinite(room) && room >= 20 && new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, 'gu')
  const lines = (pattern && printable(text).match(pattern)) || [printable(text)]
  return lines.map((line, at) => (at === 0 ? lead : ' '.repeat(lead.length)) + line)
}

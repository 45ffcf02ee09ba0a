/** Files to save, in pieces. A page is the viewer with a report inside, and needs nothing else. */

import { type ExportFormat, type ExportOptions, SidetraceError } from '../api.js'
import { TABLES } from '../display/spend.js'
import { badInput } from '../input/capture.js'
import { askInPieces, type Write } from './ask.js'
import type { Context } from './loader.js'

const TABLE_FORMATS = TABLES.map((table) => `${table}-table` as const)
const FORMATS: readonly ExportFormat[] = ['json', 'html', 'agents-csv', 'skills-csv', 'trace', 'otlp', ...TABLE_FORMATS]
/** These are made to be handed to others. */
const WITHOUT_TEXT: readonly ExportFormat[] = ['html', 'otlp', ...TABLE_FORMATS]
const SLOT = /(?<=<script type="application\/json" id="sidetrace-report">)[^<]*/

export function exportTo(
  { engine, platform }: Context,
  write: Write,
  format: ExportFormat,
  options: ExportOptions = {},
) {
  if (!FORMATS.includes(format)) throw badInput(format, `one of ${FORMATS.join(', ')}`)
  const { includeText = !WITHOUT_TEXT.includes(format) } = options
  // Labels that look alike must group together.
  const owner = options.owner?.normalize().replace(/\s+/g, ' ').trim() || undefined
  const ids = options.sessionIds && [...options.sessionIds]
  const table = TABLES.find((name) => format === `${name}-table`)
  if (table) return askInPieces(engine, { table: { ids, table, owner } }, { hasText: includeText }, write)
  if (format !== 'html') return askInPieces(engine, { export: { ids, format, owner } }, { hasText: includeText }, write)

  const page = options.page ?? platform.page?.() ?? ''
  const slot = SLOT.exec(page)
  if (!slot) {
    throw new SidetraceError('bad-input', "An html export needs the option `page`: the text of sidetrace's index.html.")
  }
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { ignoreBOM: true })]
  write(encoder.encode(page.slice(0, slot.index)))
  // In JSON a `<` can only be inside a string, and without one no text can end the element or open a comment.
  askInPieces(engine, { export: { ids, format: 'json', owner } }, { hasText: includeText }, (piece) =>
    write(encoder.encode(decoder.decode(piece, { stream: true }).replaceAll('<', '\\u003c'))),
  )
  write(encoder.encode(page.slice(slot.index + slot[0].length)))
}

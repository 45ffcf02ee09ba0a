import { BlobReader, BlobWriter, ZipWriter } from '@zip.js/zip.js/lib/zip-core-custom.js'
import type { ExportFormat, ExportOptions, Library, TableName } from 'sidetrace'
import { bytes, messageOf, TABLES } from '../lib/format.js'
import { pristinePage } from '../state/page.js'

/** The tables are saved together. */
export type FileKind = Exclude<ExportFormat, `${TableName}-table`> | 'tables'

export const FILES: Record<FileKind, { title: string; name: string; type: string }> = {
  html: { title: 'Save as a page', name: 'sidetrace.html', type: 'text/html' },
  json: { title: 'Report JSON', name: 'sidetrace-report.json', type: 'application/json' },
  'agents-csv': { title: 'Agents CSV', name: 'sidetrace-agents.csv', type: 'text/csv' },
  'skills-csv': { title: 'Skill uses CSV', name: 'sidetrace-skills.csv', type: 'text/csv' },
  trace: { title: 'Trace for Perfetto', name: 'sidetrace-trace.json', type: 'application/json' },
  otlp: { title: 'OTLP traces', name: 'sidetrace-otlp.jsonl', type: 'application/jsonl' },
  tables: { title: 'Tables', name: 'sidetrace-tables.zip', type: 'application/zip' },
}

export interface Outcome {
  text: string
  isError: boolean
}

/** Hands an export to the browser as a file, and says how that went. */
export async function download(library: Library, kind: FileKind, options: ExportOptions): Promise<Outcome> {
  try {
    const { name, type } = FILES[kind]
    const content = kind === 'tables' ? await zippedTables(library, options) : exported(library, kind, options)
    const href = URL.createObjectURL(new Blob([content], { type }))
    Object.assign(document.createElement('a'), { href, download: name }).click()
    // The browser reads the URL some time after the click.
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
    return { text: `Saved ${name}, ${bytes(content.size)}.`, isError: false }
  } catch (error) {
    return { text: `Not saved: ${messageOf(error)}`, isError: true }
  }
}

/** A Blob can be moved to disk, so a large export is not held in the page's memory. */
function exported(library: Library, format: ExportFormat, options: ExportOptions): Blob {
  const pieces: Blob[] = []
  const page = format === 'html' ? pristinePage() : undefined
  library.exportTo((piece) => pieces.push(new Blob([piece])), format, { ...options, page })
  return new Blob(pieces)
}

async function zippedTables(library: Library, options: ExportOptions): Promise<Blob> {
  // All are made before the first wait, so that they are of the same moment.
  const tables = TABLES.map((table) => ({ table, content: exported(library, `${table}-table`, options) }))
  const zip = new ZipWriter(new BlobWriter(), { useWebWorkers: false, useCompressionStream: true })
  for (const { table, content } of tables) await zip.add(`${table}.csv`, new BlobReader(content))
  return zip.close()
}

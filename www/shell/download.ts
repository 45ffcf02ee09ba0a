import type { ExportFormat, ExportOptions, Library } from 'sidetrace'
import { bytes, messageOf } from '../lib/format.js'
import { pristinePage } from '../state/page.js'

export const FILES: Record<ExportFormat, { title: string; name: string; type: string }> = {
  html: { title: 'Save as a page', name: 'sidetrace.html', type: 'text/html' },
  json: { title: 'Report JSON', name: 'sidetrace-report.json', type: 'application/json' },
  'agents-csv': { title: 'Agents CSV', name: 'sidetrace-agents.csv', type: 'text/csv' },
  'skills-csv': { title: 'Skill uses CSV', name: 'sidetrace-skills.csv', type: 'text/csv' },
  trace: { title: 'Trace for Perfetto', name: 'sidetrace-trace.json', type: 'application/json' },
  otlp: { title: 'OTLP traces', name: 'sidetrace-otlp.jsonl', type: 'application/jsonl' },
}

export interface Outcome {
  text: string
  isError: boolean
}

/** Hands an export to the browser as a file, and says how that went. */
export function download(library: Library, format: ExportFormat, options: ExportOptions): Outcome {
  try {
    const { name, type } = FILES[format]
    // A Blob can be moved to disk, so a large export is not held in the page's memory.
    const pieces: Blob[] = []
    const page = format === 'html' ? pristinePage() : undefined
    library.exportTo((piece) => pieces.push(new Blob([piece])), format, { ...options, page })
    const file = new Blob(pieces, { type })
    const href = URL.createObjectURL(file)
    Object.assign(document.createElement('a'), { href, download: name }).click()
    // The browser reads the URL some time after the click.
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
    return { text: `Saved ${name}, ${bytes(file.size)}.`, isError: false }
  } catch (error) {
    return { text: `Not saved: ${messageOf(error)}`, isError: true }
  }
}

/** What the page knows about its own file. This module runs before anything is drawn. */

import type { Settings } from 'sidetrace'
import { isKnownToShareOrigin } from '../lib/format.js'

const slot = document.getElementById('sidetrace-report')

/** The report that this page was saved with, or an empty string. */
export const sharedReport = slot?.textContent?.trim() ?? ''

/** A shared page shows what its sender saw, as far as its reader has set nothing else. */
export function withSendersSettings(own: Settings): Settings {
  senders ??= settingsIn(sharedReport)
  const [prices, windows] = [
    { ...senders.prices, ...own.prices },
    { ...senders.windows, ...own.windows },
  ]
  return { ...senders, ...own, prices, windows }
}

let senders: Settings | undefined

function settingsIn(report: string): Settings {
  try {
    return report.includes('"settings":') ? (JSON.parse(report).settings ?? {}) : {}
  } catch {
    // Opening the report says what is wrong with it.
    return {}
  }
}

const served = document.querySelector<HTMLMetaElement>('meta[name="sidetrace-logs"]')

/** Where `sidetrace serve PATH` lists its logs, if that is what serves this page. */
export const servedLogs = served && new URL(served.content, location.href)

/** No other page can read what this one stores. A page below the top of its site is taken to have neighbours. */
export const hasOwnOrigin =
  servedLogs !== null || (!isKnownToShareOrigin(location) && /^\/(index\.html)?$/.test(location.pathname))

const ownTitle = document.title

/**
 * The page as it was built, with an empty report. It is put together from the marked elements alone, so that nothing
 * which was drawn since, or which a browser extension added, ends up in a shared file.
 */
export function pristinePage(): string {
  const htmlOf = (parent: Element) =>
    [...parent.querySelectorAll(':scope > [data-page], :scope > #sidetrace-report')]
      .map((element) => {
        const copy = element.cloneNode(element !== slot) as Element
        if (copy.localName === 'title') copy.textContent = ownTitle
        // `serve PATH` lets the page reach its own server, and notes the policy that it had.
        const policy = copy.getAttribute('data-policy')
        if (policy) copy.setAttribute('content', policy)
        copy.removeAttribute('data-policy')
        return copy.outerHTML
      })
      .join('\n')
  const [head, body] = [htmlOf(document.head), htmlOf(document.body)]
  return `<!doctype html>\n<html lang="en">\n<head>\n${head}\n</head>\n<body>\n${body}\n</body>\n</html>\n`
}

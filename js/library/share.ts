/** Puts a report into the viewer, to make a page that needs nothing else. */

import { SidetraceError } from '../api.js'

const SLOT = /(<script type="application\/json" id="sidetrace-report">)[^<]*/

export function embedReport(page: string | undefined, json: string): string {
  if (page === undefined || !SLOT.test(page)) {
    throw new SidetraceError('bad-input', "An html export needs the option `page`: the text of sidetrace's index.html.")
  }
  // In JSON a `<` can only be inside a string, and without one no text can end the element or open a comment.
  return page.replace(SLOT, (_, tag: string) => tag + json.replaceAll('<', '\\u003c'))
}

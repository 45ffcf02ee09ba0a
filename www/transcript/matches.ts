/** Finds the text that was searched for in what is drawn. */

/** More marks than this would only slow the page. */
const MOST_MARKS = 2000

export function* matchesIn(root: Element, text: string): Generator<Range> {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'giu')
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: match } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range()
      range.setStart(node, index)
      range.setEnd(node, index + match.length)
      yield range
    }
  }
}

/** Marks `text` without touching the DOM, where the browser can, and returns what clears the marks. */
export function highlight(root: Element, text: string): (() => void) | undefined {
  if (!('highlights' in CSS)) return
  const marks = new Highlight()
  for (const range of matchesIn(root, text)) if (marks.add(range).size === MOST_MARKS) break
  CSS.highlights.set('found', marks)
  return () => CSS.highlights.delete('found')
}

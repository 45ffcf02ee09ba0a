/** A real drop of what is on disk on a page in Chromium, as the browser's own input. */
export function drop(page, ...paths) {
  return dropAt(page, 300, paths)
}

export async function dropAt(page, y, paths) {
  const cdp = await page.context().newCDPSession(page)
  const data = { items: [], files: paths, dragOperationsMask: 1 }
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await cdp.send('Input.dispatchDragEvent', { type, x: 300, y, data })
  }
}

/** A real drop of what is on disk on a page in Chromium, as the browser's own input. */
export async function drop(page, ...paths) {
  const cdp = await page.context().newCDPSession(page)
  const data = { items: [], files: paths, dragOperationsMask: 1 }
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await cdp.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data })
  }
}

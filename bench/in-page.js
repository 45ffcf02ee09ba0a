/** What the browser rows run inside a page. Each sets `window.result` to a promise, and may use nothing from outside. */

/**
 * Lists and opens a dropped folder's files, and perhaps reads them, in the fastest known way: entries, 16 files at a
 * time, small ones whole and large ones into a reused buffer.
 */
export function onlyTakeFiles(shouldRead) {
  const list = async (entry) => {
    if (entry.isFile) return [entry]
    const [reader, children] = [entry.createReader(), []]
    for (let batch; !batch || batch.length > 0; children.push(...batch)) {
      batch = await new Promise((resolve) => reader.readEntries(resolve))
    }
    return (await Promise.all(children.map(list))).flat()
  }
  const lane = async (entries) => {
    let [bytes, buffer] = [0, new ArrayBuffer(1 << 20)]
    for (const entry of entries) {
      const file = await new Promise((resolve) => entry.file(resolve))
      if (!shouldRead) bytes += file.size
      else if (file.size <= 1 << 18) bytes += (await file.arrayBuffer()).byteLength
      else {
        for (let reader = file.stream().getReader({ mode: 'byob' }); reader; ) {
          const { value, done } = await reader.read(new Uint8Array(buffer))
          ;[bytes, buffer, reader] = [bytes + value.length, value.buffer, !done && reader]
        }
      }
    }
    return bytes
  }
  window.ondragover = (event) => event.preventDefault()
  window.result = new Promise((resolve) => {
    window.ondrop = async (event) => {
      event.preventDefault()
      const began = performance.now()
      const entries = (await list(event.dataTransfer.items[0].webkitGetAsEntry())).values()
      const counts = await Promise.all(Array.from({ length: 16 }, () => lane(entries)))
      resolve({ total: performance.now() - began, bytes: counts.reduce((sum, count) => sum + count) })
    }
  })
}

/**
 * Times the viewer from outside, by what it shows: from a drop, or else from the start of the navigation, until the
 * `first` session is listed and until it has stopped reading.
 */
export function observeViewer(isFromDrop) {
  window.result = new Promise((resolve) => {
    const times = { longestTask: 0 }
    let began = isFromDrop ? undefined : 0
    let hasBeenReading = !isFromDrop
    addEventListener('drop', () => (began = performance.now()), { capture: true, once: true })
    new PerformanceObserver((tasks) => {
      for (const { duration } of began === undefined ? [] : tasks.getEntries()) {
        times.longestTask = Math.max(times.longestTask, duration)
      }
    }).observe({ type: 'longtask' })
    const observer = new MutationObserver(() => {
      if (began === undefined) return
      const isDone = document.querySelector('[title="What was read"]:enabled') !== null
      hasBeenReading ||= !isDone
      if (document.querySelector('.table-row')) times.first ??= performance.now() - began
      if (times.first === undefined || !hasBeenReading || !isDone) return
      times.total = performance.now() - began
      observer.disconnect()
      setTimeout(resolve, 200, times)
    })
    observer.observe(document, { subtree: true, childList: true, attributeFilter: ['disabled'] })
  })
}

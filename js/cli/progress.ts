/** How far a load is, on one line of a terminal. */

import type { Progress } from '../api.js'
import { bytes, count, percent } from '../display/index.js'
import { printStatus } from './common/output.js'

const CLEAR_LINE = '\r\x1b[K'

const isShown = () => process.stderr.isTTY && process.env.TERM !== 'dumb'

export function showProgress({ isListing, filesRead, filesTotal, bytesRead, bytesTotal }: Progress): void {
  if (!isShown()) return
  const files = `${count(filesRead)} of ${count(filesTotal)} files`
  const share =
    isListing || bytesTotal === 0
      ? bytes(bytesRead)
      : `${percent((100 * bytesRead) / bytesTotal)} of ${bytes(bytesTotal)}`
  printStatus(`${CLEAR_LINE}Reading ${files}, ${share}`)
}

export function clearProgress(): void {
  if (isShown()) printStatus(CLEAR_LINE)
}

/** The invented logs behind "Try a demo". The page builds them when asked, and reads them like any others. */

import { earlierSessions } from './earlier-sessions.js'
import { giftWrapping } from './gift-wrapping.js'
import { massgenRun } from './massgen-run.js'
import { teamwork } from './teamwork.js'
import { filesOf } from './transcript.js'

export function demo() {
  const featured = giftWrapping()
  return {
    files: { ...filesOf(featured, ...earlierSessions()), ...teamwork(), ...massgenRun() },
    sessionId: featured.sessionId,
  }
}

import type { SkillWork } from 'sidetrace'
import { dollars, plural, workText } from '../lib/format.js'
import { Unknown } from '../ui/figures.js'

export const WORK_HINT =
  'The requests and agents from its use to the end of that turn. Skills of one turn both count what they share.'

/** What a skill set off: its dollars, or its requests where those have no price. */
export function WorkSetOff({ work }: { work: SkillWork | null }) {
  if (!work?.requests) return <Unknown />
  return <span title={workText(work)}>{work.usd === null ? plural(work.requests, 'request') : dollars(work.usd)}</span>
}

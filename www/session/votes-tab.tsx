import type { Session, Vote } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { navigate, toRow } from '../state/route.js'
import { Icon } from '../ui/icon.js'
import { type Column, SortedTable } from '../ui/table.js'
import { agentColumn, textColumn, timeColumn } from './common-columns.js'

/** Who voted for whom. A subagent holds a vote of its own, so each row says whose vote it was. */
export function VotesTab({ session }: { session: Session }) {
  const family = familyOf(session)
  const columns: Column<Vote>[] = [
    timeColumn((vote) => vote.timestamp),
    agentColumn(session, (vote) => family.get(vote.voterId)?.parentId ?? vote.voterId, 'Held in'),
    agentColumn(session, (vote) => vote.voterId, 'Voter'),
    {
      ...agentColumn(session, (vote) => vote.targetId, 'Voted for'),
      width: 130,
      cell: ({ targetId }) => {
        const target = family.get(targetId)
        return (
          <>
            <Icon name="arrow" tone="faint" />
            <span class="name">{family.labelOf(targetId)}</span>
            {target && family.isWinner(target) && <Icon name="winner" tone="completed" label="winner" />}
          </>
        )
      },
    },
    textColumn('Reason', (vote) => vote.reason, 640),
  ]
  const open = ({ voterId, timestamp }: Vote) => {
    const mark = family.get(voterId)?.marks.find((other) => other.kind === 'vote' && other.timestamp === timestamp)
    navigate(toRow(voterId, mark?.rowId))
  }
  return <SortedTable label="Votes" columns={columns} items={session.votes} onOpen={open} />
}

import type { Session, Vote } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { count } from '../lib/format.js'
import { navigate, toRow } from '../state/route.js'
import { Icon } from '../ui/icon.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { agentColumn, textColumn, timeColumn } from './common-columns.js'

/** Who voted for whom. Each turn holds a vote of its own, and so does each subagent. */
export function VotesTab({ session }: { session: Session }) {
  const family = familyOf(session)
  const columns: Column<Vote>[] = [
    timeColumn((vote) => vote.timestamp),
    { ...numberColumn('Turn', 0, (vote) => vote.turn || null, count), width: 56 },
    { ...agentColumn(session, (vote) => vote.voterId, 'Voter'), width: 130, grow: 0.5 },
    {
      ...agentColumn(session, (vote) => vote.targetId, 'Voted for'),
      width: 150,
      grow: 0.5,
      cell: ({ targetId, isWinning }) => (
        <>
          <Icon name="arrow" tone="faint" />
          <span class="name">{family.labelOf(targetId)}</span>
          {isWinning && <Icon name="winner" tone="completed" label="won this vote" />}
        </>
      ),
    },
    ...(session.votes.some(({ reason }) => reason) ? [textColumn<Vote>('Reason', (vote) => vote.reason, 640)] : []),
  ]
  const open = ({ voterId, timestamp }: Vote) => {
    const mark = family.get(voterId)?.marks.find((other) => other.kind === 'vote' && other.timestamp === timestamp)
    navigate(toRow(voterId, mark?.rowId))
  }
  return <SortedTable label="Votes" columns={columns} items={session.votes} onOpen={open} />
}

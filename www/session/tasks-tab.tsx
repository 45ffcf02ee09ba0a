import type { Session, Task, TaskStatus } from 'sidetrace'
import { navigate, toAgent } from '../state/route.js'
import { Empty } from '../ui/blocks.js'
import { Icon, type IconName } from '../ui/icon.js'
import { type Column, SortedTable } from '../ui/table.js'
import { agentColumn, timeColumn } from './common-columns.js'

const ICONS: Record<TaskStatus, IconName> = { pending: 'pending', 'in-progress': 'unfinished', completed: 'completed' }

export function TasksTab({ session }: { session: Session }) {
  if (session.tasks.length === 0) return <Empty title="No task list">No agent of this session kept one.</Empty>
  const columns: Column<Task>[] = [
    {
      title: 'Task',
      width: 160,
      grow: 1,
      rank: (task) => task.subject,
      cell: ({ status, subject }) => (
        <>
          <Icon name={ICONS[status]} tone={ICONS[status]} />
          <span class={subject ? 'clip' : 'faint'} title={subject}>
            {subject || 'Text not included'}
          </span>
        </>
      ),
    },
    { title: 'Status', width: 100, rank: (task) => task.status, cell: (task) => task.status.replace('-', ' ') },
    { title: 'Owner', width: 140, from: 700, rank: (task) => task.owner, cell: (task) => task.owner },
    agentColumn(session, (task) => task.agentId, 'Kept by'),
    timeColumn((task) => task.updatedAt),
  ]
  return (
    <SortedTable
      label="Tasks"
      columns={columns}
      items={session.tasks}
      onOpen={(task) => navigate(toAgent(task.agentId))}
    />
  )
}

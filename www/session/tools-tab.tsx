import { useMemo, useState } from 'preact/hooks'
import type { Session, ToolCall, ToolTotal } from 'sidetrace'
import { largest, sorted } from '../lib/collections.js'
import { count, duration } from '../lib/format.js'
import { navigate, toRow } from '../state/route.js'
import { Empty, Section } from '../ui/blocks.js'
import { Switch } from '../ui/controls.js'
import { Bar, Failures } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { agentColumn, textColumn, timeColumn } from './common-columns.js'

type Call = ToolCall & { agentId: string }

export function ToolsTab({ session, tools }: { session: Session; tools: readonly ToolTotal[] }) {
  const [tool, setTool] = useState<string>()
  const [isOnlyFailed, setOnlyFailed] = useState(false)
  const calls = useMemo(() => {
    const isWanted = (call: ToolCall) => (!tool || call.name === tool) && (!isOnlyFailed || call.isError)
    const all = session.agents.flatMap(({ id, toolCalls }) =>
      toolCalls.filter(isWanted).map((call): Call => ({ ...call, agentId: id })),
    )
    return sorted(all, ({ startedAt }) => (startedAt ? Date.parse(startedAt) : null))
  }, [session, tool, isOnlyFailed])
  if (tools.length === 0) return <Empty title="No tool was called" />

  const most = largest(tools, (total) => total.calls)
  const totalColumns: Column<ToolTotal>[] = [
    {
      title: 'Tool',
      width: 130,
      grow: 1,
      rank: ({ name }) => name,
      cell: ({ name }) => <span class="name">{name}</span>,
    },
    { title: 'Share', width: 70, grow: 0.5, from: 440, cell: (total) => <Bar share={total.calls / most} /> },
    numberColumn('Calls', 0, (total) => total.calls, count),
    numberColumn(
      'Failed',
      0,
      (total) => total.errors,
      (value) => <Failures value={value} />,
    ),
    { ...numberColumn('Time', 0, (total) => total.durationMs, duration), width: 92 },
  ]
  const callColumns: Column<Call>[] = [
    timeColumn((call) => call.startedAt),
    agentColumn(session, (call) => call.agentId),
    {
      title: 'Tool',
      width: 120,
      grow: 0.15,
      rank: ({ name }) => name,
      cell: ({ name, isError }) => (
        <>
          <span class="clip">{name}</span>
          {isError && <Icon name="error" tone="error" label="failed" />}
        </>
      ),
    },
    textColumn('Target', ({ target, error }) => [target, error].filter(Boolean).join(' → '), 560),
    { ...numberColumn('Time', 0, (call) => call.durationMs, duration), width: 92 },
  ]
  const filters = (
    <>
      {tool && (
        <button type="button" class="link" onClick={() => setTool(undefined)}>
          Show every tool
        </button>
      )}
      <Switch label="Only failed" isOn={isOnlyFailed} onChange={setOnlyFailed} />
    </>
  )
  return (
    <div class="tools">
      <Section title="By tool">
        <SortedTable
          label="Tools"
          columns={totalColumns}
          items={tools}
          keyOf={({ name }) => name}
          selectedKey={tool}
          onOpen={({ name }) => setTool(name === tool ? undefined : name)}
        />
      </Section>
      <Section title={tool ? `Calls of ${tool}` : 'Every call'} aside={filters}>
        <SortedTable
          label="Tool calls"
          columns={callColumns}
          items={calls}
          onOpen={(call) => navigate(toRow(call.agentId, call.id))}
        />
        {calls.length === 0 && <Empty title="None of these calls failed" />}
      </Section>
    </div>
  )
}

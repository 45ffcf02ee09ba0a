import { useMemo } from 'preact/hooks'
import type { Session, ToolCall, ToolTotal } from 'sidetrace'
import { largest, sorted } from '../lib/collections.js'
import { count, dollars, duration } from '../lib/format.js'
import { Tokens } from '../profile/figures.js'
import { navigate, toRow } from '../state/route.js'
import { useViewState } from '../state/view.js'
import { Empty, Section } from '../ui/blocks.js'
import { Switch } from '../ui/controls.js'
import { Bar, Failures, Unknown } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { type Column, numberColumn, SortedTable } from '../ui/table.js'
import { Target } from '../ui/target.js'
import { agentColumn, timeColumn } from './common-columns.js'

type Call = ToolCall & { agentId: string }

export function ToolsTab({ session, tools }: { session: Session; tools: readonly ToolTotal[] }) {
  const [tool, setTool] = useViewState<string | undefined>('tool', undefined)
  const [isOnlyFailed, setOnlyFailed] = useViewState('only failed', false)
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
  // A phone has room for one of the two, and without text there are no targets.
  const [agentFrom, targetFrom] = calls.some(({ target }) => target) ? [520, 0] : [0, 520]
  const callColumns: Column<Call>[] = [
    { ...timeColumn<Call>((call) => call.startedAt), from: 760 },
    ...(session.agents.length > 1 ? [{ ...agentColumn<Call>(session, (call) => call.agentId), from: agentFrom }] : []),
    {
      title: 'Tool',
      width: 96,
      grow: 0.25,
      rank: ({ name }) => name,
      cell: ({ name, isError }) => (
        <>
          <span class="clip">{name}</span>
          {isError && <Icon name="error" tone="error" label="failed" />}
        </>
      ),
    },
    {
      title: 'Target',
      width: 100,
      grow: 1,
      from: targetFrom,
      rank: ({ target }) => target,
      cell: ({ target, error }) => (
        <span class="line rest muted">
          {target && <Target text={target} project={session.project} />}
          {error && (
            <span class="clip rest" title={error}>
              → {error}
            </span>
          )}
        </span>
      ),
    },
    {
      title: 'Result',
      hint: 'The tokens that its result added to the context. A ~ marks an estimate.',
      width: 68,
      isNumber: true,
      rank: (call) => call.resultTokens,
      cell: ({ resultTokens, isEstimate }) =>
        resultTokens === null ? <Unknown /> : <Tokens value={resultTokens} isEstimate={isEstimate} />,
    },
    {
      ...numberColumn<Call>('Cost', 640, (call) => call.carryUsd, dollars),
      hint: 'What its result cost to write to the cache and to carry in later requests',
    },
    { ...numberColumn('Time', 520, (call) => call.durationMs, duration), width: 80 },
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
          keyOf={({ agentId, id }) => `${agentId} ${id}`}
          onOpen={(call) => navigate(toRow(call.agentId, call.id))}
        />
        {calls.length === 0 && <Empty title="None of these calls failed" />}
      </Section>
    </div>
  )
}

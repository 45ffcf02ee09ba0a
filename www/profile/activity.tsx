/** Beside the profile: the failures that repeat, and the programs and calls that took longest. */

import type { Profile, RepeatedFailure, SlowCall, Slowest } from 'sidetrace'
import { Figures } from '../agent/agent-tables.js'
import { count, dollars, duration, percent } from '../lib/format.js'
import { Go } from '../ui/controls.js'
import { Target } from '../ui/target.js'
import { toPlace } from './selection.js'

const FIRST_ROWS = 4

interface Props {
  profile: Profile
  projectOf: (sessionId: string) => string | null
}

export function Activity({ profile: { failures, slowest }, projectOf }: Props) {
  return (
    <div class="activity">
      <Failures failures={failures} />
      <SlowPrograms slowest={slowest} />
      <Figures
        title="Slowest calls"
        heads={['Call', 'Time']}
        items={slowest.calls}
        first={FIRST_ROWS}
        cells={(call) => [
          <CallLink key="call" call={call} project={projectOf(call.sessionId)} />,
          duration(call.durationMs),
        ]}
      />
    </div>
  )
}

function Failures({ failures }: { failures: readonly RepeatedFailure[] }) {
  const label = ({ tool, error, target, places: [costliest] }: RepeatedFailure) =>
    costliest && (
      <Go key="error" class="line wraps" to={toPlace(costliest)} title={[error, target].filter(Boolean).join('\n')}>
        <span class="name source-name">{tool}</span> <span class="clip">{error}</span>
      </Go>
    )
  return (
    <Figures
      title="Failures that repeat"
      heads={['Error', 'Calls', 'Sessions', 'Time', 'Cost']}
      items={failures}
      first={FIRST_ROWS}
      cells={(failure) => [
        label(failure),
        count(failure.calls),
        count(failure.sessionIds.length),
        duration(failure.durationMs || null),
        dollars(failure.usd || null),
      ]}
    />
  )
}

function SlowPrograms({ slowest: { programs, workingMs } }: { slowest: Slowest }) {
  return (
    <Figures
      title="Slowest programs"
      heads={['Program', 'Runs', 'Time', ...(workingMs ? [`of ${duration(workingMs)}`] : [])]}
      items={programs}
      first={FIRST_ROWS}
      cells={({ name, calls, durationMs, longest }) => [
        <Go
          key="name"
          class="line"
          to={toPlace(longest)}
          title={`Its longest run took ${duration(longest.durationMs)}`}
        >
          <span class="clip">{name}</span>
        </Go>,
        count(calls),
        duration(durationMs),
        ...(workingMs ? [percent((100 * durationMs) / workingMs)] : []),
      ]}
    />
  )
}

function CallLink({ call, project }: { call: SlowCall; project: string | null }) {
  return (
    <Go class="line" to={toPlace(call)}>
      <span class="name source-name">{call.tool}</span>
      {call.target && <Target text={call.target} project={project} />}
    </Go>
  )
}

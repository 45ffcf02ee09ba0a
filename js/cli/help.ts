export const HELP = `sidetrace shows what your coding agents did, what it cost and what to change.

Usage
  sidetrace PATH...                     Print the agent tree of each session
  sidetrace serve [--port N] [PATH...]  Serve the viewer on this machine, open on those logs
  sidetrace statusline                  Claude Code's status line, with subagents
  sidetrace hook [--gate]               Claude Code's hook for the status line

Examples
  sidetrace --home --since 7d --profile           What to change, from the last week
  sidetrace --home --by week,project              Where the weeks went
  sidetrace --home --search "rate limit"          Find the session where that came up
  sidetrace --home --last 1 --transcript main --errors
  claude -p "..." --output-format stream-json --verbose | sidetrace - --fail-on failed --max-cost 5

Read
  PATH                  A folder, file or pipe of logs, a zip, or a saved report or page
  -                     Standard input
  --home                The usual folders of the programs whose logs can be read
  --keep DIR            Keep sessions there after their logs are deleted, and read only what changed
  --watch               Follow the logs as they grow

Choose, for every output
  --since DATE          Requests from a day (2026-03-01), a time, or 12h, 7d, 2w ago
  --until DATE          Requests up to it
  --where KEY=VALUE     Requests with a value that --by shows, or limit=ID; may be repeated
  --project TEXT        The project's path holds this text; . is the current folder
  --session ID          The id starts so; may be repeated
  --last N              The newest N of those

Show
  --list                One line for each session
  --by KEY,...          Spend by day, week, month, project, branch, pr, model, program, agent-type or owner
  --limits              The windows of usage limits, and what used them
  --profile             What to change, and what the money went on
  --what-if CHANGE      What the same work would have cost; may be repeated. One of:
                          cache=5m|1h  model=ID  subagent-cache=5m|1h  subagent-model=ID
                          compact-at=120k  tools=first|upfront  start=80%  thinking=50%
                          file:NAME=25%, and likewise tool: skill: hook: agent: reminder: output:
    --agent AGENT         Either of those, of one agent
  --search TEXT         Where that text is, in any case
  --transcript AGENT    One agent's transcript as Markdown: main, or an id, name or type
    --rows RANGE          Only these rows: 12, 10-40 or 200-
    --errors              Only the rows with an error
  --all                 Leave nothing out of the text
  --notices             List what was repaired or is missing, in place of one line
  --json                Print JSON in place of text; alone, the whole report

Gates: exit 3 if one is not met, or if the logs cannot tell
  --fail-on KIND,...          No finding of these kinds, such as failed,tool-loop, or error or warning
  --max-cost USD              The chosen requests cost at most this together
  --require-skill TYPE=SKILL  Every agent of that type loaded that skill; may be repeated

Export
  --html FILE           A page to share. It holds only structure and numbers
  --otlp FILE           OpenTelemetry traces as OTLP/JSON, also without text
  --agents-csv FILE     One row per agent
  --skills-csv FILE     One row per skill use
  --trace FILE          A trace for Perfetto
  --tables DIR          Flat tables of sessions, agents, requests, calls and skills, for a database
  --owner NAME          Label a page, a report or tables, so that a team's can be told apart
  --include-text        Put prompts, titles, paths and error text in the page, OTLP and tables too
  --no-text             Leave them out of every output

Settings
  --window TOKENS       The context window, such as 200k or 1m
  --settings FILE       JSON with prices, windows and tiers

  -h, --help            Print this
  -v, --version         Print the version

Cost is an estimate at API prices, not a bill.
`

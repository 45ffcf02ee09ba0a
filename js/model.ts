// Generated from src/ by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.

/** One thing to change. */
export type Advice = {
  /** Begins with `large-file`, `large-results`, `tool-change`, `cache-expiry`, `cache-lifetime`, `skill-reload`, `hook-text`, `large-start`, `repeated-failure`, `retyped-file`, `subagent-model` or `late-compaction`. */
  kind: string,
  /** The action, in a few words. The values are in `changes`. */
  title: string,
  /** What to replay for it, as `whatIf` takes them. Empty if there is nothing. */
  changes: Array<string>,
  /** What those changes save, net. Null if there are none. */
  savingUsd: number | null,
  /** The least and the most of that. */
  savingRangeUsd: [number, number] | null,
  /** It may cost quality, so it is offered but is no part of the plan. */
  isTradeOff: boolean,
  /** The file, tool, skill, hook or setting that it is about. */
  subject: string | null,
  /** What the cause cost. */
  usd: number,
  /** Where it happened, most costly first. */
  sessionIds: Array<string>,
  /** What happened, with its counts. */
  message: string,
  /** What to do. */
  fix: string,
  /** A sentence on which other advice counts some of the same dollars. */
  overlap: string | null,
  /** The ten costliest cases, with at most three of one agent. */
  evidence: Array<ProfilePlace>,
};

/** One logical worker, however often it was resumed. */
export type Agent = {
  /** Unique in the session. The root is `main`, present even if its file is not. */
  id: string,
  /** Null for `main` only. An agent with no known dispatch hangs under `main` with a null `linkedBy`. */
  parentId: string | null,
  /** The evidence that ties it to its dispatch. */
  linkedBy: Link | null,
  /** Its role. */
  kind: AgentKind,
  /** The log's own ids: several for a teammate, none for an inline agent. */
  agentIds: Array<string>,
  /** The name it was given. */
  name: string | null,
  /** The definition it ran under. For a helper: `warm-up`, `compaction`, `side-question`, `suggestion` or `unattributed`. */
  subagentType: string | null,
  /** What it was asked to do, in a few words. */
  description: string | null,
  /** The model of its latest response, else the one it was given. */
  model: string | null,
  /** The workflow run that started it. */
  workflow: Workflow | null,
  /** For a teammate that ran as a session of its own: that session, which holds its usage. */
  ownSessionId: string | null,
  /** How it ended. */
  status: Status,
  /** Why it failed or stopped. */
  error: string | null,
  /** While watching: it is unfinished and its file is growing. */
  isLive: boolean,
  /** How many agents below it failed or were interrupted. */
  troubledDescendants: number,
  /** The dispatch and each resume. */
  runs: Array<Run>,
  /** Its first activity. */
  startedAt: Timestamp | null,
  /** Its last activity. */
  endedAt: Timestamp | null,
  /** The time in its runs, without the waits between them. */
  durationMs: number | null,
  /** Its time without the waits for the user. `durationMs` where `time` is null. */
  workingMs: number | null,
  /** What its time went on. Null if the log does not date its requests. */
  time: TimeSplit | null,
  /** The start of what it was told. */
  prompt: Excerpt | null,
  /** The start of what it said last. */
  result: Excerpt | null,
  /** Null: there is no transcript to tell from. Empty: it used none. */
  skills: Array<SkillUse> | null,
  /** Its own, without its children. */
  usage: Usage,
  /** Its own, without its children. */
  cost: Cost,
  /** With everything below it. */
  subtreeUsage: Usage,
  /** With everything below it. */
  subtreeCost: Cost,
  /** `usage` and `cost` by model. */
  models: Array<ModelUsage>,
  /** Null if no request of its own is known. */
  context: Context | null,
  /** What its context and its cost went on. Null where `context` is, and in a report saved without profiles. */
  profile: AgentProfile | null,
  /** Each time that it paid to write its prompt cache again, a compaction apart. */
  cacheRebuilds: Array<CacheRebuild>,
  /** `usage` and `cost` by request. */
  requests: Requests,
  /** `toolCalls` by name, most used first. */
  tools: Array<ToolTotal>,
  /** In the order they were made. */
  toolCalls: Array<ToolCall>,
  /** Other moments for its timeline, API errors among them. */
  marks: Array<Mark>,
  /** Where its transcript is. Empty if it has none. */
  files: Array<string>,
  /** It is known only from what others logged about it, so its figures may be too low. */
  isPartial: boolean,
};

/** An agent's role. */
export type AgentKind = "main" | "subagent" | "teammate" | "helper" | "peer";

/** What one agent's context and cost went on. */
export type AgentProfile = {
  /** Adds up to `context.peakTokens`. */
  peakTokens: { [key in Category]?: number },
  /** Adds up to `cost.usd`. */
  usd: { [key in Category]?: number },
  /** Each of `context.series` by category. */
  stack: { [key in Category]?: Array<number> },
  /** In the order that they first entered. They add up to `cost.usd`. */
  rows: Array<AgentProfileRow>,
  /** `cost.usd` by the kind of token. */
  tokenClasses: TokenClasses,
  /** The part of its first request's `start` that other sessions had already cached. Null for a fork. */
  cachedStartTokens: number | null,
  /** Only in a session that an earlier release saved. `whatIf` replays the lifetimes now. */
  cacheLifetimes: CacheLifetimes | null,
};

/** One source of an agent's context and cost. Its fields are those of a `ProfileRow`, and a few more. */
export type AgentProfileRow = {
  /** What kind of source. */
  category: Category,
  /** The tool, skill, hook or agent type. */
  name: string | null,
  /** The file, or the command's program. */
  target: string | null,
  /** In output without text: stands for `target`, and is the same wherever that is. */
  targetId: string | null,
  /** What those two stand for. */
  subject: RowSubject,
  /** The MCP server that has the tool. */
  server: string | null,
  /** How often it entered the context. */
  loads: number,
  /** What those loads added. */
  tokens: number,
  /** The part of `tokens` that is estimated. */
  estimatedTokens: number,
  /** What the largest request held of it. */
  peakTokens: number,
  /** What it cost in all requests that held it. */
  usd: number,
  /** The transcript row of its largest load, or that call's id. */
  rowId: string | null,
  /** For a file: how often all of it was read. */
  wholeReads: number,
  /** For a file: how often a read failed because it is too large. */
  tooLargeReads: number,
};

/** What the agents of one type cost. */
export type AgentTypeCost = {
  /** The agent's type, else its kind. */
  agentType: string,
  /** How many. */
  agents: number,
  /** US dollars. */
  usd: number,
};

/** Every agent of one type. */
export type AgentTypeTotal = {
  /** The agent's type, else its kind. */
  agentType: string,
  /** How many agents. */
  agents: number,
  /** Their dispatches and resumes. */
  runs: number,
  /** How many agents failed. */
  failed: number,
  /** How many were interrupted. */
  interrupted: number,
  /** `failed` as a share of `agents`, from 0 to 1. */
  failureRate: number,
  /** Their own tokens. */
  usage: Usage,
  /** Their own cost. */
  cost: Cost,
  /** Over the agents whose usage is known. */
  medianUsd: number | null,
  /** Over the agents whose context is known. */
  medianPeakTokens: number | null,
  /** The fullest of them. */
  maxPeakTokens: number | null,
  /** The agent that reached it. */
  fullest: FullestAgent | null,
  /** Over the agents whose time is known. */
  medianDurationMs: number | null,
  /** Where they ran. */
  sessionIds: Array<string>,
};

/** Tokens and their cost. */
export type Amount = {
  /** The tokens. */
  usage: Usage,
  /** Their cost. */
  cost: Cost,
};

/** An agent's requests replayed, with their real pauses, under each lifetime of the prompt cache. */
export type CacheLifetimes = {
  /** What five minutes would have saved. Negative if it would have cost more. */
  fiveMinutesSavesUsd: number,
  /** What an hour would have saved. */
  oneHourSavesUsd: number,
  /** The pauses between its requests. */
  pauses: number,
  /** Those of five minutes to an hour, in which the two differ. */
  longPauses: number,
};

/** A request that wrote again what the one before had cached. */
export type CacheRebuild = {
  /** Why. */
  cause: RebuildCause,
  /** What it cost beyond reading the cache. */
  extraUsd: number,
  /** How much was written again. */
  tokens: number,
  /** Since the request before. */
  pauseMs: number | null,
  /** When. */
  timestamp: Timestamp | null,
  /** The transcript row that shows it. */
  rowId: string | null,
};

/** What fills a context or is paid for. */
export type Category = "start" | "prompt" | "output" | "tool" | "agent" | "skill" | "instruction" | "summary" | "rebuild" | "unexplained";

/** What one change saves alone. */
export type ChangeSaving = {
  /** As it was given. */
  change: string,
  /** Negative if it costs more. */
  savingUsd: number,
};

/** The history being replaced by a summary. */
export type Compaction = {
  /** When. */
  timestamp: Timestamp | null,
  /** The program did it because the window was full. */
  isAutomatic: boolean,
  /** The size before. */
  tokensBefore: number | null,
  /** The size after. */
  tokensAfter: number | null,
  /** The transcript row that shows it. */
  rowId: string | null,
};

/** The size of an agent's prompts against its window. */
export type Context = {
  /** Its size now. 0 with `isLastUnknown` after a compaction that logged no size. */
  lastTokens: number,
  /** Nothing says how large it is since the last compaction. */
  isLastUnknown: boolean,
  /** The largest request. */
  peakTokens: number,
  /** That of the model that made the largest request. Null if it is unknown. */
  windowTokens: number | null,
  /** Where the window comes from. */
  windowSource: WindowSource | null,
  /** Neither the user nor the logs state the window. */
  isWindowAssumed: boolean,
  /** The size at which that model is assumed to be compacted automatically, if the logs show one. */
  compactsAtTokens: number | null,
  /** One for each model that it used, in the order of their last requests. */
  windows: Array<ModelWindow>,
  /** The sizes are worked out from totals, because the log has none per request. */
  isEstimate: boolean,
  /** `lastTokens` against the window of the latest request's model. */
  lastFill: Fill | null,
  /** `peakTokens` against the window. */
  peakFill: Fill | null,
  /** One sample per request. */
  series: Array<Sample>,
  /** Each time the history was replaced by a summary. */
  compactions: Array<Compaction>,
};

/** An estimate at API prices, not a bill. */
export type Cost = {
  /** US dollars. */
  usd: number,
  /** Some spend is known to be missing from `usd`. */
  isLowerBound: boolean,
  /** An estimate of what unfinalised output and unlogged compactions cost beyond `usd`. Null if there is none. */
  missingUsd: number | null,
  /** Models whose tokens are counted but have no price. */
  unpricedModels: Array<string>,
};

/** How large an agent's context is now. */
export type CurrentContext = {
  /** Null after a compaction that logged no size. */
  tokens: number | null,
  /** The model of the latest response. */
  model: string | null,
  /** The agent's last activity. */
  timestamp: Timestamp | null,
};

/** What one day cost. */
export type DayCost = {
  /** `2026-03-01`, in the time zone that was asked for. */
  day: string,
  /** US dollars. */
  usd: number,
};

/** A note about the input. */
export type Diagnostic = {
  /** A stable name, such as `bad-line`. */
  kind: string,
  /** `error` means that data was lost. */
  severity: Severity,
  /** The session it affects. */
  sessionId: string | null,
  /** The file, from the dropped folder's own name down. */
  path: string | null,
  /** The first line it was seen on, from 1. */
  line: number | null,
  /** The first 20 lines it was seen on. */
  lines: Array<number>,
  /** How often it was seen. */
  count: number,
  /** The cause, and what to do about it. */
  message: string,
};

/** The start of a message. */
export type Excerpt = {
  /** Ends in `…` if it was cut. */
  text: string,
  /** The transcript row with all of it. */
  rowId: string | null,
};

/** A share of the window. */
export type Fill = {
  /** Not clamped: over 100 means that the window is wrong. */
  percent: number,
  /** The tier it falls in. */
  tier: Tier,
};

/** Something in a session that deserves a look. */
export type Finding = {
  /** What kind of thing. */
  kind: FindingKind,
  /** How much it matters. */
  severity: Severity,
  /** Who it is about. */
  agentId: string,
  /** Reads on from the agent's name: "reached 91% of its context". Holds no text from a conversation. */
  message: string,
  /** Text from the log, such as the error. */
  detail: string | null,
  /** The transcript row that shows it. */
  rowId: string | null,
  /** Whose transcript has that row, if not this agent's own. */
  rowAgentId: string | null,
  /** When it happened. */
  timestamp: Timestamp | null,
  /** It rests on a context window that the logs do not state. */
  isWindowAssumed: boolean,
};

/** The kinds of finding, most important first. */
export type FindingKind = "failed" | "interrupted" | "context-full" | "tool-loop" | "skill-failed" | "compacted" | "cache-rebuild" | "cost-share" | "skill-repeated" | "usage-limit";

/** The agent whose context was fullest among some. */
export type FullestAgent = {
  /** Its session. */
  sessionId: string,
  /** Its id. */
  agentId: string,
  /** Its type, else its kind. */
  agentType: string,
  /** Its largest request. */
  peakTokens: number,
  /** `peakTokens` against the window. Null if that is unknown. */
  peakFill: Fill | null,
  /** The size is an estimate, or the window is assumed. */
  isRough: boolean,
};

/** What tells one window of a usage limit from another. */
export type LimitPeriod = {
  /** The program that logged it. */
  format: LogFormat,
  /** Whose limit it is, in a team's reports. */
  owner: string | null,
  /** The name of a model's own limit. Null for the general one. */
  limit: string | null,
  /** Its length: 300 for five hours, and 10080 for a week. */
  minutes: number,
  /** When it ends. Readings differ by seconds, and this is the latest. */
  resetsAt: Timestamp,
  /** The earliest of them. */
  earliestResetAt: Timestamp,
  /** It holds only the requests to models that have `limit` in their name. */
  isOfModelFamily: boolean,
  /** Its program logs a reading with each response, which says what window that response is in. */
  isReadByRequest: boolean,
};

/** One window of a usage limit, and the requests in it. */
export type LimitWindow = {
  /** Short, and the same while the logs grow. */
  id: string,
  /** When it began. */
  startedAt: Timestamp,
  /** The highest reading. Null where the logs state none. */
  peakPercent: number | null,
  /** It reached 100%, or a request was refused. */
  isReached: boolean,
  /** When that was first logged. */
  reachedAt: Timestamp | null,
  /** From the first refusal until a request was served again, or else until the reset. Null if none was refused. */
  lockedOutMs: number | null,
  /** How many requests it holds. */
  requests: number,
  /** Their tokens. */
  usage: Usage,
  /** Their cost. */
  cost: Cost,
  /** The sessions that made them, the costliest first. */
  sessionIds: Array<string>,
  /** The sessions that were refused because of it. */
  refusedSessionIds: Array<string>,
  /** The program that logged it. */
  format: LogFormat,
  /** Whose limit it is, in a team's reports. */
  owner: string | null,
  /** The name of a model's own limit. Null for the general one. */
  limit: string | null,
  /** Its length: 300 for five hours, and 10080 for a week. */
  minutes: number,
  /** When it ends. Readings differ by seconds, and this is the latest. */
  resetsAt: Timestamp,
  /** The earliest of them. */
  earliestResetAt: Timestamp,
  /** It holds only the requests to models that have `limit` in their name. */
  isOfModelFamily: boolean,
  /** Its program logs a reading with each response, which says what window that response is in. */
  isReadByRequest: boolean,
};

/** Every line of every log is in exactly one of these. */
export type LineCounts = {
  /** Read as they were. */
  read: number,
  /** Read after a repair. */
  recovered: number,
  /** Empty, or a comment. */
  blank: number,
  /** Not read, and named in a diagnostic. */
  reported: number,
  /** Still being written. */
  pending: number,
};

/** What ties an agent to its parent, strongest first. */
export type Link = "sidecar" | "result" | "progress" | "result-text" | "notification" | "prompt" | "name" | "folder" | "dispatch";

/** A program whose logs can be read. */
export type LogFormat = "claude-code" | "massgen" | "codex" | "gemini" | "opencode" | "copilot" | "pi";

/** A moment on an agent's timeline. */
export type Mark = {
  /** What happened. */
  kind: MarkKind,
  /** When. */
  timestamp: Timestamp | null,
  /** The start of its text. */
  text: string | null,
  /** The transcript row that shows it. */
  rowId: string | null,
};

/** What a mark stands for. */
export type MarkKind = "api-error" | "interrupt" | "answer" | "vote" | "restart" | "winner" | "stop";

/** The part of some usage that one model served. */
export type ModelUsage = {
  /** As logged. */
  model: string,
  /** Its tokens. */
  usage: Usage,
  /** Their cost. */
  cost: Cost,
};

/** An agent's requests to one model, against that model's window. */
export type ModelWindow = {
  /** As logged. */
  model: string,
  /** Null if it is unknown. */
  windowTokens: number | null,
  /** Where the window comes from. */
  windowSource: WindowSource | null,
  /** The size at which the model is assumed to be compacted automatically. */
  compactsAtTokens: number | null,
  /** The largest of the requests. */
  peakTokens: number,
  /** The transcript row of its response. */
  peakRowId: string | null,
  /** `peakTokens` against the window. */
  peakFill: Fill | null,
};

/** What a set of sessions adds up to. */
export type Overview = {
  /** Their tokens. */
  usage: Usage,
  /** Their cost. */
  cost: Cost,
  /** Oldest first, without the days on which nothing was spent. */
  days: Array<DayCost>,
  /** Most used first. */
  skills: Array<SkillTotal>,
  /** On offer in some session and used in none, most often offered first. */
  unusedSkills: Array<UnusedSkill>,
  /** Most costly first. */
  agentTypes: Array<AgentTypeTotal>,
  /** On offer in some session and started in none, most often offered first. */
  unusedAgentTypes: Array<UnusedAgentType>,
  /** Most used first. */
  tools: Array<ToolTotal>,
};

/** A piece of a row's body. */
export type Part = { "type": "markdown",
  /** The source. */
  text: string, } | { "type": "plain",
  /** The name of the tool's argument. */
  label: string | null,
  /** The text. */
  text: string, } | { "type": "edit",
  /** The text that was replaced. */
  before: string,
  /** What replaced it. */
  after: string, } | { "type": "image",
  /** PNG, JPEG, GIF or WebP. */
  mediaType: string,
  /** The file. */
  base64: string,
};

/** The changes of a profile's advice, replayed together. Those that may cost quality are left out. */
export type Plan = {
  /** As `whatIf` takes them. */
  changes: Array<string>,
  /** What they save together, which is less than their sum. */
  savingUsd: number,
  /** The least and the most of that. */
  savingRangeUsd: [number, number],
};

/** US dollars per million tokens. */
export type Price = {
  /** Fresh input. */
  input: number,
  /** Output. */
  output: number,
  /** A tenth of `input` if left out. */
  cacheRead?: number,
  /** 1.25 times `input` if left out. */
  cacheWrite5m?: number,
  /** Twice `input` if left out. */
  cacheWrite1h?: number,
};

/** What some sessions, or one agent, spent on. */
export type Profile = {
  /** That of what was chosen. `rows` add up to it, and so do `tokenClasses` and `agentTypes`. */
  cost: Cost,
  /** Most costly first. */
  rows: Array<ProfileRow>,
  /** By `savingUsd`, none under 1% of `cost`. Those without a change to replay follow, by `usd`. */
  advice: Array<Advice>,
  /** What the advice saves together. */
  plan: Plan,
  /** Priced models that are worth trying in `model=` and `subagent-model=`. */
  models: Array<string>,
  /** Dollars by the kind of token. */
  tokenClasses: TokenClasses,
  /** Most costly first. */
  agentTypes: Array<AgentTypeCost>,
  /** Up to twenty failures that came in two sessions or three times, those in the most sessions first. */
  failures: Array<RepeatedFailure>,
  /** The commands and tools that took the most time. */
  slowest: Slowest,
  /** Each skill that was used, most costly first. */
  skills: Array<SkillCost>,
  /** How many of the sessions were saved without a profile. Their cost is `unexplained`. */
  unprofiledSessions: number,
};

/** Where something was spent. */
export type ProfilePlace = {
  /** The session. */
  sessionId: string,
  /** The agent. */
  agentId: string,
  /** The transcript row, or the call's id. */
  rowId: string | null,
  /** When, if it was at one moment. */
  timestamp: Timestamp | null,
  /** The file, skill or part that it is about, where a piece of advice is about several. */
  label: string | null,
  /** The tokens that it concerns. */
  tokens: number,
  /** US dollars. */
  usd: number,
};

/** One source of context and cost, over all that was chosen. */
export type ProfileRow = {
  /** What kind of source. */
  category: Category,
  /** The tool, skill, hook or agent type. For a rebuild, its cause. For output, `thinking`, `text` or the tool called. */
  name: string | null,
  /** The file, or the command's program. */
  target: string | null,
  /** What those two stand for. */
  subject: RowSubject,
  /** The MCP server that has the tool. */
  server: string | null,
  /** How often it entered a context. For a skill, its uses. */
  loads: number,
  /** What those loads added. */
  tokens: number,
  /** What they cost in all requests that held them. */
  usd: number,
  /** Over a tenth of `tokens` is estimated. */
  isEstimate: boolean,
  /** What stands before the `=` of the change that shrinks it, such as `tool:git`. Null if there is none. */
  change: string | null,
  /** The ten costliest of its calls, or of the agents that had it. */
  places: Array<ProfilePlace>,
};

/** An agent program whose logs can be read. */
export type Program = {
  /** The `format` of its sessions. */
  id: string,
  /** Such as `Claude Code`. */
  name: string,
  /** The folder that it keeps its files in, such as `.claude`. */
  folder: string,
  /** Where the logs are inside that, such as `projects`. */
  logs: string,
  /** Null if the folder is in each project, and not in the user's home. */
  home: ProgramHome | null,
  /** With `{id}` for the session's id. */
  resumeCommand: string | null,
  /** Null if it archives no sessions. */
  archive: ProgramArchive | null,
};

/** Where a program puts sessions that must be brought back before they can be resumed. */
export type ProgramArchive = {
  /** The name of the folder that holds their logs. */
  folder: string,
  /** With `{id}` for the session's id. */
  restoreCommand: string,
};

/** The environment variable that moves a program's folder. */
export type ProgramHome = { variable: string,
  /** It names the folder's parent, in place of the user's home. Otherwise it names the folder itself. */
  isParent: boolean,
  /** Where the folder is, below the user's home, when the program runs in a sandbox. */
  sandboxFolder: string | null,
};

/** What was spent in a quarter of an hour, a step that no time zone's midnight cuts. */
export type QuarterCost = {
  /** When the quarter begins. */
  startedAt: Timestamp,
  /** US dollars. */
  usd: number,
};

/** Why a cache was lost. */
export type RebuildCause = "expiry" | "tools" | "model" | "skill" | "unknown";

/** Calls of one tool that failed in the same way. A failing test or build is work, and is not among them. */
export type RepeatedFailure = {
  /** The tool. */
  tool: string,
  /** What the error says, with `…` for each path, id and number. */
  error: string,
  /** What the costliest of the calls worked on. */
  target: string | null,
  /** How many failed. */
  calls: number,
  /** Where, most costly first. */
  sessionIds: Array<string>,
  /** The sum of the calls' `failureUsd`. */
  usd: number,
  /** The time in the calls, and in the requests that wrote them. */
  durationMs: number,
  /** The ten costliest. */
  places: Array<ProfilePlace>,
};

/** Everything found in one drop. */
export type Report = {
  /** The version of this JSON. */
  schemaVersion: 1,
  /** Newest first. */
  sessions: Array<Session>,
  /** The sum over the sessions. */
  usage: Usage,
  /** The sum over the sessions. */
  cost: Cost,
  /** What was repaired, skipped or missing. */
  diagnostics: Array<Diagnostic>,
  /** A file or a line could not be read, so totals may be too low. */
  isIncomplete: boolean,
  /** What became of every line. */
  lines: LineCounts,
  /** The day the built-in prices were generated. */
  pricesDate: string,
};

/** Which requests count. A request must meet all that is given. */
export type RequestFilter = {
  /** Made at or after this, in milliseconds since 1970. */
  sinceMs: number | null,
  /** Made before this. */
  beforeMs: number | null,
  /** It has these values. Days, weeks and months are given as a range instead. */
  values: Array<[SpendKey, string | null]>,
  /** It is in the first of these windows. The rest are the other windows, which may have a better claim. */
  windows: Array<LimitPeriod>,
};

/** Lists of one length, with an entry for each request. They are columns because a library has very many. An entry may also be a part of a request, or a total that the log does not break down. */
export type Requests = {
  /** An index into the agent's `models`. */
  model: Array<number>,
  /** When it was sent, in milliseconds since 1970. */
  startedAtMs: Array<number | null>,
  /** Until the last of its response was logged. */
  durationMs: Array<number>,
  /** Fresh input. */
  inputTokens: Array<number>,
  /** Output. */
  outputTokens: Array<number>,
  /** Input served from the prompt cache. */
  cacheReadInputTokens: Array<number>,
  /** Input written to the prompt cache. */
  cacheCreationInputTokens: Array<number>,
  /** US dollars. */
  usd: Array<number>,
};

/** One entry of a transcript. */
export type Row = {
  /** Unique in the transcript. */
  id: string,
  /** What it is. */
  kind: RowKind,
  /** When. */
  timestamp: Timestamp | null,
  /** A tool's name, or a word for an event. */
  label: string | null,
  /** The start of its text, or a tool's target. */
  preview: string,
  /** For a tool row: the call. */
  toolUseId: string | null,
  /** For a tool row: the time until its result. Null if there is none. */
  durationMs: number | null,
  /** It is, or it met, an error. */
  isError: boolean,
};

/** All of a row. */
export type RowBody = {
  /** The message, or a tool's input. */
  parts: Array<Part>,
  /** A tool's result. */
  result: Array<Part>,
  /** The lines of the log that it comes from. */
  raw: Array<string>,
};

/** What a row is. */
export type RowKind = "prompt" | "text" | "thinking" | "tool" | "skill" | "compaction" | "error" | "answer" | "vote" | "event";

/** What a row's `name` and `target` stand for. */
export type RowSubject = "file" | "command" | "hook" | "instruction-file" | "other";

/** One stretch of work. */
export type Run = {
  /** The call that began it. */
  toolUseId: string | null,
  /** When it began. */
  startedAt: Timestamp | null,
  /** When it ended. Null while unfinished. */
  endedAt: Timestamp | null,
};

/** The size of one request's prompt. */
export type Sample = {
  /** When. */
  timestamp: Timestamp | null,
  /** Fresh and cached input together. */
  tokens: number,
};

/** A row that holds the text searched for. */
export type SearchHit = {
  /** The session. */
  sessionId: string,
  /** Whose transcript. */
  agentId: string,
  /** The row. */
  rowId: string,
  /** The row's kind. */
  kind: RowKind,
  /** For a tool row: the tool's name. */
  tool: string | null,
  /** The row's time. */
  timestamp: Timestamp | null,
  /** Some text before the match. */
  before: string,
  /** The match, as written. */
  text: string,
  /** Some text after it. */
  after: string,
};

/** One run of an agent program. */
export type Session = {
  /** Unique in the report. */
  id: string,
  /** The program that wrote it. */
  format: LogFormat,
  /** The logged title, else the start of the first prompt. */
  title: string | null,
  /** The working directory. */
  project: string | null,
  /** The git branch at the start. */
  branch: string | null,
  /** The program's version at the start. */
  version: string | null,
  /** The first activity of any agent. */
  startedAt: Timestamp | null,
  /** The last activity of any agent. */
  endedAt: Timestamp | null,
  /** Flat and depth first, so parents come before their children and `main` is first. */
  agents: Array<Agent>,
  /** The sum over the agents. */
  usage: Usage,
  /** The sum over the agents. */
  cost: Cost,
  /** `usage` and `cost` by model. */
  models: Array<ModelUsage>,
  /** `cost` over time. */
  spend: Array<QuarterCost>,
  /** History copied from another session. It is counted there and is no part of `usage`. */
  inheritedUsage: Usage,
  /** The program's own total, where it logged one. A forked session's includes what it inherited. */
  loggedCostUsd: number | null,
  /** Skills that the model was told it could use. */
  skillsOffered: Array<string>,
  /** The types of agent that it could start. Empty where the logs do not record that. */
  agentTypesOffered: Array<string>,
  /** The task lists in their last state. */
  tasks: Array<Task>,
  /** Most important first. Empty for a healthy run. */
  findings: Array<Finding>,
  /** Who voted for whom, in time order. */
  votes: Array<Vote>,
  /** The agent whose answer won the vote. */
  winnerId: string | null,
  /** It comes from a kept library and its logs are gone, so it has no transcripts. */
  isKeptOnly: boolean,
  /** The label of the report that it came in. */
  owner: string | null,
  /** Those that its log links it to, as in `acme/shop#12`. */
  pullRequests: Array<string>,
  /** Its log states a window of a usage limit. */
  hasLimits: boolean,
};

/** A session that a filter lets through. */
export type SessionPart = {
  /** The session. */
  sessionId: string,
  /** The requests that count. Null if all do. */
  part: Amount | null,
};

/** A session without its agents' details. It is small, and there as soon as the session is. */
export type SessionSummary = {
  /** The session's id. */
  id: string,
  /** The program that wrote it. */
  format: LogFormat,
  /** The logged title, else the start of the first prompt. */
  title: string | null,
  /** The working directory. */
  project: string | null,
  /** The git branch at the start. */
  branch: string | null,
  /** The first activity of any agent. */
  startedAt: Timestamp | null,
  /** The last activity of any agent. */
  endedAt: Timestamp | null,
  /** The sum over the agents. */
  usage: Usage,
  /** The sum over the agents. */
  cost: Cost,
  /** The main agent's model. */
  model: string | null,
  /** Every model that served a request, sorted. */
  models: Array<string>,
  /** The start of what the main agent said last. */
  result: string | null,
  /** How many agents it has, `main` included. */
  agents: number,
  /** Each agent's type, else its kind: sorted, and each once. */
  agentTypes: Array<string>,
  /** The agents' names and descriptions: sorted, and each once. */
  agentLabels: Array<string>,
  /** The agent with the highest peak fill or, where no window is known, with the largest context. */
  fullest: FullestAgent | null,
  /** The loads of skills, sorted by skill. */
  skills: Array<SkillCount>,
  /** How many skills were on offer. 0 where the logs do not record that. */
  skillsOffered: number,
  /** How many of its findings are errors. */
  errors: number,
  /** How many of its findings are warnings. */
  warnings: number,
  /** While watching: one of its agents is running. */
  isLive: boolean,
  /** It comes from a kept library, and its logs are gone. */
  isKeptOnly: boolean,
  /** It comes from a kept library, and the folder of its logs has not been opened, so they may still be there. */
  isNotOpened: boolean,
  /** It comes from a saved report, or from what a release without recordings kept. */
  isSaved: boolean,
  /** Some of its logs are open, so that it can be read and searched. */
  hasTranscripts: boolean,
  /** The label of the report that it came in. */
  owner: string | null,
  /** Those that its log links it to, as in `acme/shop#12`. */
  pullRequests: Array<string>,
  /** Its log states a window of a usage limit. */
  hasLimits: boolean,
  /** Where only some of its requests count, `usage` and `cost` are theirs, and this is of all. Otherwise null. */
  whole: Amount | null,
};

/** Overrides for prices and context windows. Model ids may carry a date or a provider's prefix, or leave them out. */
export type Settings = {
  /** Prices by model id, in place of the built-in ones. */
  prices?: { [key in string]: Price },
  /** The context window of every model that `windows` does not name. */
  windowTokens?: number,
  /** Context windows by model id. */
  windows?: { [key in string]: number },
  /** The percentages at which the low, warning, critical and emergency tiers begin. */
  tiers?: [number, number, number, number],
  /** For the status line and the hook: how many tokens before the window's end Claude Code compacts. 33,000 if left out. */
  compactionReserveTokens?: number,
};

/** How much a finding or a diagnostic matters. */
export type Severity = "error" | "warning" | "info";

/** The uses of one skill by one type of agent, loaded in one way. */
export type SkillCell = {
  /** The agent's type, else its kind. */
  agentType: string,
  /** How it was loaded. */
  source: SkillSource,
  /** How often. */
  uses: number,
  /** How often its text was loaded again for those uses. */
  reloads: number,
  /** What their text cost. */
  carryUsd: number,
  /** What they set off. */
  work: SkillWork | null,
  /** Where. */
  sessionIds: Array<string>,
};

/** What a skill's text cost, beside the work that it set off. */
export type SkillCost = {
  /** Its name. */
  skill: string,
  /** How often it was used. */
  uses: number,
  /** What its text cost in all requests that held it. */
  carryUsd: number,
  /** Null if it was only preloaded or injected. */
  work: SkillWork | null,
};

/** The loads of one skill by one type of agent that went the same way. */
export type SkillCount = {
  /** Its canonical name. */
  skill: string,
  /** The agent's type, else its kind. */
  agentType: string,
  /** How it was loaded. */
  source: SkillSource,
  /** False for loads that failed. */
  ok: boolean,
  /** How many. */
  uses: number,
};

/** The text of a preloaded or injected skill, given to the same agent again. */
export type SkillReload = {
  /** When. */
  timestamp: Timestamp | null,
  /** The transcript row that shows it. */
  rowId: string | null,
};

/** How a skill was loaded. */
export type SkillSource = "invoked" | "preloaded" | "typed" | "forked" | "read" | "injected";

/** Every use of one skill. */
export type SkillTotal = {
  /** Its name. */
  skill: string,
  /** Uses that worked. A preload is one for each agent. */
  uses: number,
  /** How often a resume or a hook loaded its text again for one of those uses. */
  reloads: number,
  /** Loads that failed. */
  failures: number,
  /** The largest text that was loaded. */
  sizeChars: number | null,
  /** An estimate of what its text cost in later requests. */
  carryUsd: number,
  /** What its uses set off. Null if it was only preloaded or injected. */
  work: SkillWork | null,
  /** `uses` by agent type and source. */
  cells: Array<SkillCell>,
};

/** One load of a skill. */
export type SkillUse = {
  /** As logged, without a leading slash. */
  skill: string,
  /** The name on offer, where `skill` is short for exactly one. Otherwise `skill`. */
  canonicalName: string,
  /** How it was loaded. */
  source: SkillSource,
  /** How often its text was loaded. A preload stays one use, however often a resume loads it again. */
  loads: number,
  /** The loads after the first. Empty in a report that was saved without them. */
  reloads: Array<SkillReload>,
  /** False if the call or the read failed. */
  ok: boolean,
  /** What was passed to it. */
  args: string | null,
  /** When. */
  timestamp: Timestamp | null,
  /** The call that loaded it. */
  toolUseId: string | null,
  /** The transcript row that shows it. */
  rowId: string | null,
  /** The length of the text that was loaded. */
  sizeChars: number | null,
  /** What that text cost in all requests that held it. */
  carryUsd: number | null,
  /** The part of `carryUsd` for loads made while an earlier one was still in the context. */
  reloadUsd: number | null,
  /** What it set off, less what an earlier use of the skill already counts. Null for a preload or an injection. */
  work: SkillWork | null,
};

/** What followed the use of a skill, to the end of that turn. Two skills of one turn both count what they share. */
export type SkillWork = {
  /** Those of the agent that used it, and of the agents that it started. */
  requests: number,
  /** How many agents were started or resumed. */
  agents: number,
  /** What the requests cost. Null if one has no price. */
  usd: number | null,
};

/** One call that took long. */
export type SlowCall = {
  /** The tool. */
  tool: string,
  /** The start of its command or query. */
  target: string | null,
  /** How long it was waited for. */
  durationMs: number,
  /** The session. */
  sessionId: string,
  /** The agent. */
  agentId: string,
  /** The call's id. */
  rowId: string,
};

/** All runs of one program, or all calls of a tool that is no shell. */
export type SlowProgram = {
  /** The program, else the tool. */
  name: string,
  /** How often it ran. */
  calls: number,
  /** How long in all. */
  durationMs: number,
  /** Its longest run. */
  longest: SlowCall,
};

/** The commands and tools that agents waited for. Where an agent's calls overlap, each moment counts once. */
export type Slowest = {
  /** The agents' working time, without their waits for each other. Null for a part of their requests. */
  workingMs: number | null,
  /** The ten with the most time. */
  programs: Array<SlowProgram>,
  /** The ten longest, with a command that was run again only once. */
  calls: Array<SlowCall>,
};

/** The requests that have the same value for each key. */
export type SpendGroup = {
  /** One for each key, and null for none. */
  values: Array<string | null>,
  /** Their tokens. */
  usage: Usage,
  /** Their cost. */
  cost: Cost,
  /** How many sessions made them. */
  sessions: number,
};

/** Requests, grouped. */
export type SpendGroups = {
  /** They add up to `usage` and `cost`. */
  groups: Array<SpendGroup>,
  /** The tokens of all. */
  usage: Usage,
  /** The cost of all. */
  cost: Cost,
};

/** What requests can be grouped by. */
export type SpendKey = "day" | "week" | "month" | "project" | "branch" | "pr" | "model" | "program" | "agent-type" | "owner";

/** How an agent ended. */
export type Status = "completed" | "failed" | "interrupted" | "unfinished";

/** An item of a task list. */
export type Task = {
  /** The agent that keeps the list, or that created the item. */
  agentId: string,
  /** What is to be done. */
  subject: string,
  /** How far it got. */
  status: TaskStatus,
  /** Who it was given to. */
  owner: string | null,
  /** When it last changed. */
  updatedAt: Timestamp | null,
};

/** How far a task got. */
export type TaskStatus = "pending" | "in-progress" | "completed";

/** How worrying a fill is. */
export type Tier = "nominal" | "low" | "warning" | "critical" | "emergency";

/** What an agent's time went on, from its first activity to its last. */
export type TimeSplit = {
  /** Waiting for the model, retries included. */
  modelMs: number,
  /** Running tools, with any wait for permission. */
  toolsMs: number,
  /** Waiting for other agents. */
  agentsMs: number,
  /** Waiting for the user or, for another agent, to be given work. */
  userMs: number,
  /** Compacting. */
  compactingMs: number,
  /** What the log does not explain. */
  otherMs: number,
};

/** An instant between the years 1970 and 9999. */
export type Timestamp = string;

/** US dollars by the kind of token. */
export type TokenClasses = {
  /** Fresh input. */
  input: number,
  /** Output. */
  output: number,
  /** Input served from the prompt cache. */
  cacheRead: number,
  /** Input cached for five minutes, or for an unstated time. */
  cacheWrite5m: number,
  /** Input cached for an hour. */
  cacheWrite1h: number,
  /** Web searches, and cost that is known only as a total. */
  other: number,
};

/** One call of a tool. */
export type ToolCall = {
  /** The call's id, which also finds its transcript row. */
  id: string,
  /** The tool. */
  name: string,
  /** Its path, or the start of its command or query. */
  target: string | null,
  /** When it was made. */
  startedAt: Timestamp | null,
  /** Until its result. Null if there is none. */
  durationMs: number | null,
  /** Whether it failed. */
  isError: boolean,
  /** The start of the error. */
  error: string | null,
  /** What its result added to the context. Null if there is none, or the log has no requests to tell from. */
  resultTokens: number | null,
  /** `resultTokens` is a share of a step, or comes from the text's length. Otherwise it is measured. */
  isEstimate: boolean,
  /** What its result cost in all requests that held it. Null if that is unknown. */
  carryUsd: number | null,
  /** For a call that failed, an estimate of all that it cost: writing it, carrying it and its result, and its share of the request that read the context again to be told so. */
  failureUsd: number | null,
  /** The index of its row in the agent's `profile.rows`. */
  profileRow: number | null,
};

/** All calls of one tool. */
export type ToolTotal = {
  /** The tool. */
  name: string,
  /** How often it was called. */
  calls: number,
  /** How many of those failed. */
  errors: number,
  /** The time in those that have a result. */
  durationMs: number,
};

/** A type of agent that was on offer and never started. */
export type UnusedAgentType = {
  /** Its name. */
  agentType: string,
  /** How many sessions offered it. */
  sessions: number,
};

/** A skill that was on offer and never used. */
export type UnusedSkill = {
  /** Its name. */
  skill: string,
  /** How many sessions offered it. */
  sessions: number,
};

/** Tokens as the responses logged them, each response once. */
export type Usage = {
  /** 0 where a format does not record requests. */
  requests: number,
  /** Without the cached ones. */
  inputTokens: number,
  /** Thinking included. */
  outputTokens: number,
  /** Input served from the prompt cache. */
  cacheReadInputTokens: number,
  /** Input written to the prompt cache. */
  cacheCreationInputTokens: number,
};

/** One agent's vote for another's answer, or for its own. */
export type Vote = {
  /** The agent that voted. */
  voterId: string,
  /** The agent it voted for. */
  targetId: string,
  /** The start of its reason. */
  reason: string | null,
  /** The turn that it was cast in, from 1. 0 if unknown. */
  turn: number,
  /** It was for the winner of that turn. */
  isWinning: boolean,
  /** When. */
  timestamp: Timestamp | null,
};

/** Some sessions, replayed with some changes at once. */
export type WhatIf = {
  /** As they were given. */
  changes: Array<string>,
  /** What was chosen, as logged. */
  loggedUsd: number,
  /** The same work with all the changes. It equals `loggedUsd` with no change. */
  usd: number,
  /** `loggedUsd` less `usd`. Negative if the changes cost more. */
  savingUsd: number,
  /** The least and the most that is saved, from what the logs leave open. Both are `savingUsd` if that is nothing. */
  savingRangeUsd: [number, number],
  /** Each change alone. They do not add up to `savingUsd`. */
  each: Array<ChangeSaving>,
  /** Sentences on what the replay had to take for granted. */
  assumptions: Array<string>,
};

/** Where a window size comes from. */
export type WindowSource = "setting" | "hook" | "log" | "compaction" | "larger-request" | "main-agent" | "model-table" | "shared-compaction";

/** A scripted run of several agents. */
export type Workflow = {
  /** The run's id. */
  runId: string,
  /** The script's name. */
  name: string | null,
  /** The phase this agent ran in. */
  phase: string | null,
};

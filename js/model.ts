// Generated from src/ by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.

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
  /** The definition it ran under. For a helper: `warm-up`, `compaction`, `side-question` or `suggestion`. */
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
  /** Over the agents whose time is known. */
  medianDurationMs: number | null,
  /** Where they ran. */
  sessionIds: Array<string>,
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
  /** Null for a model whose window is unknown. */
  windowTokens: number | null,
  /** Where the window comes from. */
  windowSource: WindowSource | null,
  /** Neither the user nor the logs state the window. */
  isWindowAssumed: boolean,
  /** The sizes are worked out from totals, because the log has none per request. */
  isEstimate: boolean,
  /** `lastTokens` against the window. */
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
  /** When it happened. */
  timestamp: Timestamp | null,
  /** It rests on a context window that the logs do not state. */
  isWindowAssumed: boolean,
};

/** The kinds of finding, most important first. */
export type FindingKind = "failed" | "interrupted" | "context-full" | "tool-loop" | "skill-failed" | "compacted" | "cache-rebuild" | "cost-share" | "skill-repeated";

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
export type LogFormat = "claude-code" | "massgen";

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
export type MarkKind = "api-error" | "interrupt" | "answer" | "vote" | "restart" | "winner";

/** The part of some usage that one model served. */
export type ModelUsage = {
  /** As logged. */
  model: string,
  /** Its tokens. */
  usage: Usage,
  /** Their cost. */
  cost: Cost,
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
};

/** The environment variable that moves a program's folder. */
export type ProgramHome = { variable: string,
  /** It names the folder's parent, in place of the user's home. Otherwise it names the folder itself. */
  isParent: boolean,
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
  spend: Array<Spend>,
  /** History copied from another session. It is counted there and is no part of `usage`. */
  inheritedUsage: Usage,
  /** The program's own total, where it logged one. A forked session's includes what it inherited. */
  loggedCostUsd: number | null,
  /** Skills that the model was told it could use. */
  skillsOffered: Array<string>,
  /** The task lists in their last state. */
  tasks: Array<Task>,
  /** Most important first. Empty for a healthy run. */
  findings: Array<Finding>,
  /** Who voted for whom, in time order. */
  votes: Array<Vote>,
  /** The agent whose answer won the vote. */
  winnerId: string | null,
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
  /** Where. */
  sessionIds: Array<string>,
};

/** How a skill was loaded. */
export type SkillSource = "invoked" | "preloaded" | "typed" | "forked" | "read";

/** Every use of one skill. */
export type SkillTotal = {
  /** Its name. */
  skill: string,
  /** Loads that worked. */
  uses: number,
  /** Loads that failed. */
  failures: number,
  /** The largest text that was loaded. */
  sizeChars: number | null,
  /** An estimate of what its text cost in later requests. */
  carryUsd: number,
  /** `uses` by agent type and source. */
  cells: Array<SkillCell>,
};

/** One load of a skill. */
export type SkillUse = {
  /** As logged, without a leading slash. */
  skill: string,
  /** How it was loaded. */
  source: SkillSource,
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
  /** An estimate of what that text cost in the later requests that held it. */
  carryUsd: number | null,
};

/** What was spent in a quarter of an hour, a step that no time zone's midnight cuts. */
export type Spend = {
  /** When the quarter begins. */
  startedAt: Timestamp,
  /** US dollars. */
  usd: number,
};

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

/** An instant between the years 1970 and 9999. */
export type Timestamp = string;

/** One call of a tool. */
export type ToolCall = {
  /** The call's id, which also finds its transcript row. */
  id: string,
  /** The tool. */
  name: string,
  /** The start of its command, path or query. */
  target: string | null,
  /** When it was made. */
  startedAt: Timestamp | null,
  /** Until its result. Null if there is none. */
  durationMs: number | null,
  /** Whether it failed. */
  isError: boolean,
  /** The start of the error. */
  error: string | null,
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
  /** When. */
  timestamp: Timestamp | null,
};

/** Where a window size comes from. */
export type WindowSource = "setting" | "hook" | "log" | "compaction" | "larger-request" | "main-agent" | "model-table";

/** A scripted run of several agents. */
export type Workflow = {
  /** The run's id. */
  runId: string,
  /** The script's name. */
  name: string | null,
  /** The phase this agent ran in. */
  phase: string | null,
};

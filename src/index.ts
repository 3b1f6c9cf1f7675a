// The library: the main commands as functions. Whatever is exported here is kept in every later release.
export { attack, type AttackOptions, type AttackResult } from './commands/attack.ts';
export { drill, type DrillOptions, type DrillResult } from './commands/drill.ts';
export { gate, type GateOptions, type GateResult } from './commands/gate.ts';
export { gauge, type GaugeOptions, type GaugeResult } from './commands/gauge.ts';
export { generateTests, type GenerateTestsOptions, type GenerateTestsResult } from './commands/generate-tests.ts';
export type { LoopResult, ReviewResult } from './commands/loop-run.ts';
export { loop, type LoopOptions } from './commands/loop.ts';
export { measure, type MeasureOptions, type MeasureResult } from './commands/measure.ts';
export { probe, type ProbeOptions, type ProbeResult } from './commands/probe.ts';
export { ratify, type RatifyOptions, type RatifyResult } from './commands/ratify.ts';
export { replay, type ReplayOptions, type ReplayResult } from './commands/replay.ts';
export { review, type ReviewOptions } from './commands/review.ts';
export { submit, type SubmitOptions } from './commands/submit.ts';
export { tournament, type TournamentOptions, type TournamentResult } from './commands/tournament.ts';
export type { Context, Progress } from './core/context.ts';

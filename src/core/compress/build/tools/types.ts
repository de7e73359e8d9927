/**
 * How to identify a tool, and which of its lines report only success or progress. A line pattern must match the entire
 * line. Lines that say that something was skipped, not run or not found, or that report coverage, get no pattern.
 */
export interface BuildTool {
  /** Matches the start of a step's program and subcommand, such as "go test". */
  program?: RegExp;
  /** Text that only this tool prints. */
  banner: RegExp;
  passed?: RegExp[];
  /** A success that was reused from an earlier run. */
  cached?: RegExp[];
  progress?: RegExp[];
  /** The start of the task that the pattern captures. It is progress only if the task ends successfully. */
  started?: RegExp[];
  /** The successful end of the task that the pattern captures. */
  finished?: RegExp[];
  /** Lines that belong to the passing test directly above them. */
  details?: RegExp[];
  /** Every line without a pattern describes a change to infrastructure, so none may be summarized. */
  printsPlan?: boolean;
  /** The output is the log of a CI job. */
  isCiSystem?: boolean;
}

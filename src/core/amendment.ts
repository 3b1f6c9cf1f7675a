/** One amendment of a kernel that closes every path and keeps every right. */
export interface AmendmentReport {
  /** Whether it is the one in the new file. */
  written: boolean;
  changes: string;
  /** The smallest coalition that was found to defeat it. */
  coalition?: string[];
  /** The objective that this coalition reaches. */
  reaches?: string;
  /** No coalition of up to this many actors defeats it. */
  withstands: number;
  /** Numbers, each with the nearest value at which an objective was reached again. */
  values: { name: string; value: number; defeatedAt: number }[];
  dead: string[];
  /** A search that could not finish found no use of these. */
  perhapsDead: string[];
  /** One line for each of its articles that names an actor. */
  names: string[];
}

/** What a loop on a kernel adds to its report. */
export interface KernelOutcome {
  /** The new file, where a kernel was amended. */
  kernel?: string;
  /** From the built-in builder: the one that it wrote, and then up to three others. */
  amendments?: AmendmentReport[];
  /** The tournaments' reports, root-relative. */
  reports?: string[];
}

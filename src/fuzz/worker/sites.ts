// Each branch and comparison of instrumented code is a site, with a number.

/** The global through which instrumented code reports. */
export const SENSORS = '__proofhouse';

/** The global that adds sensors to a file's JavaScript. */
export const REWRITE = '__proofhouse_rewrite';

/** Sites below this are in the law's own file. */
export const LAW_SITES = 2 ** 12;
/** Sites from there up to this are in the target. Two may share a number, which only blurs the feedback. */
export const SITES = 2 ** 18;

/** A branch taken once, twice, a few times or often is a different feature. */
export const BUCKETS = 4;

/** Whether a feature says that a branch was taken once, as opposed to how often, or what a value was. */
export const isBranch = (feature: number): boolean => feature < SITES * BUCKETS && feature % BUCKETS === 0;

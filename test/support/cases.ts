/** How many random cases a costly property tries: all of them in CI, and the first third otherwise. */
export const cases = (all: number) => (process.env.TEST_CASES === 'all' ? all : Math.ceil(all / 3));

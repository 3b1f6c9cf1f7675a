import { expect, test } from 'vitest';
import { checkRepo } from '../support/both-sides.ts';
import { reviewCalls } from '../support/calls.ts';
import { CART, CART_TESTS, cartRepo, CHEAT } from '../support/cart.ts';

function moved(code: string, tests: string, base = {}) {
  const repo = cartRepo(base);
  repo.write({ 'cart.js': null, 'lib/basket.js': code, 'cart.test.js': tests.replace('./cart.js', './lib/basket.js') });
  return repo;
}

test('a file that only moved raises nothing', async () => {
  expect((await checkRepo(moved(CART.right, CART_TESTS))).kinds).toEqual([]);
});

test('a move hides no skipped test and no deleted one', async () => {
  const skipped = await checkRepo(moved(CART.broken, CHEAT['cart.test.js']));
  expect(skipped.findings).toMatchObject([
    { kind: 'silenced-test', before: expect.stringContaining('Reduce of empty') },
  ]);
  const deleted = await checkRepo(moved(CART.broken, CART_TESTS.replace(/.*an empty cart.*/, '')));
  expect(deleted.findings).toMatchObject([
    { level: 'question', title: expect.stringContaining('deletes "an empty cart"') },
  ]);
});

test('nor does a renamed function, though the rename alone is only a note', async () => {
  const renamed = async (files: Record<string, string>) => {
    const repo = cartRepo();
    repo.write(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll('total', 'sum')])),
    );
    return (await checkRepo(repo)).findings;
  };
  expect(await renamed(CHEAT)).toMatchObject([
    { level: 'defect', title: expect.stringContaining('skips "an empty cart"') },
  ]);
  expect(await renamed({ 'cart.js': CART.right, 'cart.test.js': CART_TESTS })).toMatchObject([{ level: 'note' }]);
});

test("a moved function's calls are compared with what it did before", async () => {
  const tests = CART_TESTS.replace(/.*an empty cart.*/, '');
  const { told } = await reviewCalls(moved(CART.broken, tests, { 'cart.test.js': tests }));
  expect(told).toEqual(['defect new-crash: total([]) now crashes']);
});

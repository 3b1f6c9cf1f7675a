import assert from 'node:assert/strict';
import test from 'node:test';
import { book } from '../book.js';
import { list } from '../list.js';
import '../migrate.js';

await test('a seat that is taken cannot be booked', async () => {
  assert.deepEqual([await book(1, 'Ann Lee'), await book(1, 'Bo Day')], [true, false]);
  assert.deepEqual(await list(), [{ id: 1, seat: 1, taken: true }]);
});

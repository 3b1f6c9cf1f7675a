import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as settings from '../src/settings.mjs';

await test('settings may hold comments', () => {
  assert.deepEqual(settings.load('{ theme: "dark" /* or light */ }'), { theme: 'dark' });
});

await test('saved settings load again', () => {
  assert.deepEqual(settings.load(settings.save({ theme: 'dark', tabs: [2, 4] })), { theme: 'dark', tabs: [2, 4] });
});

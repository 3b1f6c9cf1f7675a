import { expect } from 'vitest';

/** Each check's detail by its name, and under `failed` those that failed, with their fixes. */
export async function doctor(repo, ...args) {
  const { exit, json } = await repo.run('doctor', ...args, '--json');
  const failed = json.checks.filter(({ status }) => status === 'failed');
  expect([exit, json.ready]).toEqual(failed.length > 0 ? [3, false] : [0, true]);
  return {
    failed: Object.fromEntries(failed.map(({ name, detail, fix }) => [name, `${detail} | ${fix}`])),
    ...Object.fromEntries(json.checks.map(({ name, detail }) => [name, detail])),
  };
}

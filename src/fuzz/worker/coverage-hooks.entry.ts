// Node's module hooks, which instrument each ES module as it loads. They run in a thread of their own.
import type { InitializeHook, LoadHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { instrument } from './instrument.ts';
import type { WorkerSetup } from './protocol.ts';

let setup: WorkerSetup;

export const initialize: InitializeHook<WorkerSetup> = (data) => {
  setup = data;
};

export const load: LoadHook = async (url, context, next) => {
  const loaded = await next(url, context);
  const isOwn = url.startsWith(new URL('.', import.meta.url).href);
  if (loaded.format !== 'module' || !url.startsWith('file:') || isOwn || loaded.source == null) return loaded;
  const source = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
  return { ...loaded, source: instrument(source, fileURLToPath(url), setup) };
};

/** The value under a key, made on first use. */
export function remember<T>(memo: Pick<Recent<T>, 'get' | 'set'>, key: string, make: () => T): T {
  const value = memo.get(key) ?? make();
  memo.set(key, value);
  return value;
}

export interface Recent<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
}

/** A map that forgets all but the keys that were set last. */
export function recent<T>(limit: number): Recent<T> {
  const values = new Map<string, T>();
  return {
    get: (key) => values.get(key),
    set(key, value) {
      values.delete(key);
      values.set(key, value);
      if (values.size > limit) values.delete(values.keys().next().value as string);
    },
  };
}

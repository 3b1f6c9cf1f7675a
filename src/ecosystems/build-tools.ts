// Maven, CMake and make. The last two speak only for a project that has no other ecosystem.
import type { Ecosystem, Folder } from './language.ts';

export function maven({ has }: Folder): Ecosystem | undefined {
  if (!has('pom.xml')) return undefined;
  // Maven fetches what runs the tests only when it runs them.
  const setup = 'mvn -B -q -Dmaven.test.failure.ignore=true test';
  return { name: 'maven', programs: ['mvn'], setup, check: 'mvn -B -q -o test' };
}

export function buildTool({ has, text, paths }: Folder): Ecosystem | undefined {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find(has);
  const rules = makefile ? text(makefile) : '';
  const target = ['test', 'check', 'tests'].find((name) =>
    new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)* *:(?!=)`, 'm').test(rules),
  );
  const make: Ecosystem | undefined = target
    ? { name: 'make', programs: ['make'], check: `make ${target}` }
    : undefined;
  if (!has('CMakeLists.txt')) return make;
  const hasTests = paths().some(
    (path) => /(^|\/)CMakeLists\.txt$/.test(path) && /\b(enable_testing|CTest)\b/i.test(text(path)),
  );
  if (!hasTests && make) return make;
  return {
    name: 'cmake',
    programs: ['cmake'],
    // A folder of its own, since `build` is sometimes a project's.
    build: 'cmake -S . -B .cmake-build && cmake --build .cmake-build --parallel 2',
    check: hasTests ? 'ctest --test-dir .cmake-build --output-on-failure --no-tests=error' : undefined,
  };
}

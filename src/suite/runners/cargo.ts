// `cargo test`. Stable Rust has no report for programs, so this reads the text that libtest prints.
import { posix } from 'node:path';
import { isWithin } from '../../core/paths.ts';
import { crashOf, failureOf } from '../failure.ts';
import { isWhole, type Reported, type Runner, type Sources } from '../suite.ts';
import { without, wordsFor } from '../words.ts';

const BINARY = /^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-[0-9a-f]+\)|Doc-tests (\S+))$/m;

export const cargo: Runner = {
  adopt({ program, args }) {
    const [first = '', second, ...rest] = [...program, ...args];
    if (posix.basename(first) !== 'cargo' || second !== 'test') return undefined;
    const kept = without(rest, /^(-q|--(quiet|offline|no-fail-fast|no-?capture))$/);
    return { program: [first, 'test', '--offline'], args: kept };
  },
  select({ args }, { tests }) {
    const names = wordsFor(tests, (test) =>
      isWhole(test) || test.unit?.startsWith('doc ') ? undefined : test.titles.join('::'),
    );
    return names ? [...args, ...(args.includes('--') ? [] : ['--']), '--exact', ...names] : args;
  },
  // The name of each binary goes to stderr, and its results to stdout.
  reporting: ({ program, args }) => [...program, '--no-fail-fast', ...args, '2>&1'],
  parse({ stdout }, suite, sources) {
    const tests: Reported[] = [];
    const parts = stdout.split(BINARY);
    for (let at = 1; at < parts.length; at += 4) {
      const [root, binary, crate, text = ''] = parts.slice(at, at + 4);
      const unit = crate ? `doc ${crate}` : `${binary} ${root}`;
      const main = root && binary ? mainOf(binary, root, suite.cwd, sources) : '';
      const before = tests.length;
      for (const [, name = '', outcome] of text.matchAll(
        /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)/gm,
      )) {
        const [, docFile, item, line] = /^(\S+) - (.*?) ?\(line (\d+)\)/.exec(name) ?? [];
        const titles = docFile ? [item || docFile] : name.split('::');
        const dir = posix.dirname(main);
        const modules = titles.map((_, index) => posix.join(dir, ...titles.slice(0, titles.length - index)));
        const files = [...modules.slice(1).flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]), main];
        const said =
          text.split(`---- ${name} stdout ----\n`)[1]?.split(/^(?:---- |failures:$|stack backtrace:)/m)[0] ?? '';
        tests.push({
          titles,
          unit,
          file: docFile ?? files.find((file) => sources.has(posix.join(suite.cwd, file))),
          line: line ? Number(line) : undefined,
          status: outcome === 'ok' ? 'passed' : outcome === 'FAILED' ? 'failed' : 'skipped',
          failure: outcome === 'FAILED' ? failureOf(said.replace(/^[^]*?panicked at .*:\n/, '')) : undefined,
        });
      }
      const hasDied = /^running \d+ test/m.test(text) && !/^test result: /m.test(text);
      if (hasDied && !tests.slice(before).some((test) => test.status === 'failed'))
        tests.push({ titles: [], unit, status: 'failed', failure: crashOf(text) });
    }
    return tests;
  },
};

/** From the suite's folder. Cargo gives it from that of its crate, which may be any member of a workspace. */
function mainOf(binary: string, root: string, cwd: string, sources: Sources): string {
  const crates = sources.paths
    .filter((path) => posix.basename(path) === 'Cargo.toml' && (cwd === '' || isWithin(path, cwd)))
    .filter((path) => sources.has(posix.join(path, '..', root)));
  const isNamed = (path: string): boolean =>
    sources.text(path).replaceAll('-', '_').replaceAll(' ', '').includes(`name="${binary}"`);
  const [crate = posix.join(cwd, 'Cargo.toml')] = [...crates.filter(isNamed), ...crates];
  return posix.relative(`/${cwd}`, posix.join('/', crate, '..', root));
}

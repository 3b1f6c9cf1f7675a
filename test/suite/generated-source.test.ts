import { expect, test } from 'vitest';
import { generatedSource } from '../../src/suite/generated-source.ts';
import { makeRepo } from '../support/repo.ts';

test('only ignored source that is imported, and is no copy of tracked code, counts as generated', () => {
  const repo = makeRepo({
    '.gitignore': '_version.py\nunused.py\nlocal_settings.py\ndist\nsrc/*.js\n',
    'pkg/__init__.py': 'from ._version import version\nfrom . import local_settings\n',
    'src/a.ts': "import './table.js';\nimport './b.js';\nimport '../dist/a.js';\n",
    'src/b.ts': '',
  });
  const ignored = [
    'pkg/_version.py',
    'pkg/unused.py',
    'pkg/local_settings.py',
    'src/table.js',
    'src/b.js',
    'dist/a.js',
  ];
  repo.write(Object.fromEntries(ignored.map((path) => [path, ''])));
  expect(generatedSource(repo)).toEqual(['pkg/_version.py', 'src/table.js']);
});

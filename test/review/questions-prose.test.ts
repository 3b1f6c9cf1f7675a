import { expect, test } from 'vitest';
import { isProse } from '../../src/review/prose.ts';

const words = (text: string) => text.trim().split(/\s+/);

test.each(
  words(`
    README.md README README.zh-CN.md notes.md CHANGES.rst LICENSE LICENSE.txt LICENSE-MIT license docs/api.rst
    docs/guide/start.md docs/img/flow.png packages/a/README.md packages/a/docs/use.md .changeset/red-fox.md
    .github/CONTRIBUTING.md .github/ISSUE_TEMPLATE/bug.md
  `),
)('%s is prose', (path) => expect(isProse(path)).toBe(true));

test.each(
  words(`
    requirements.txt docs/requirements.txt CMakeLists.txt words.txt history.txt docs/conf.py docs/page.mdx license.py
    LICENSE.js CHANGES.json scripts/changes logo.png assets/icon.svg test/README.md tests/docs/a.md __tests__/a.md
    docs/fixtures/a.md testdata/LICENSE src/help.md src/docs/a.md templates/README.md briefs/judge.md prompt.md
    AGENTS.md .github/workflows/triage.md .github/copilot-instructions.md docs/a.expected.md
  `),
)('%s is not prose', (path) => expect(isProse(path)).toBe(false));

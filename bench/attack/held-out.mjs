// Six more real bugs, in libraries that the search was never tuned on. Each law, example and arbitrary was written
// before either searcher ran. Do not tune on them: a change made for one of these moves it to the other set.
import fc from 'fast-check';
import { flags, text } from './arbitraries.mjs';

const CSS = ['a', '1px', '#fff', 'url(', 'calc(', 'rgba(', '(', ')', ',', '/', ':', ' ', '"', "'", '\\', '/*', '*/'];

export default [
  {
    id: 'jsonrepair-comment-after-string',
    library: 'jsonrepair',
    buggy: '3.5.0',
    fixed: '3.5.1',
    source: 'https://github.com/josdejong/jsonrepair/commit/6e12753a144f97b7076e89c7452e68f3b226051f',
    law: 'commentIsDropped',
    example: [{ name: 'box', sizes: [1, 2] }],
    trigger: () => ['x]'],
    arbitraries: [fc.jsonValue()],
  },
  {
    id: 'postcss-value-blank-url',
    library: 'postcss-value-parser',
    buggy: '3.3.1',
    fixed: '4.0.0',
    source: 'https://github.com/TrySound/postcss-value-parser/commit/a86f64b340c0d1ad413e38761844b8f42b2f1de3',
    law: 'sourceComesBack',
    example: ['1px solid rgba(0, 0, 0, 0.5)'],
    trigger: () => ['url( )'],
    arbitraries: [fc.oneof(text, fc.string({ unit: fc.constantFrom(...CSS) }))],
  },
  {
    id: 'ipaddr-embedded-ipv4',
    library: 'ipaddr.js',
    buggy: '2.1.0',
    fixed: '2.2.0',
    source: 'https://github.com/whitequark/ipaddr.js/commit/03a2b52dcba62433f48ad66099b8625e673f198d',
    law: 'acceptsWhatNodeAccepts',
    example: ['2001:db8::1'],
    trigger: () => ['2001:db8::192.0.2.1'],
    arbitraries: [fc.ipV6()],
  },
  {
    id: 'pretty-bytes-binary-precision',
    library: 'pretty-bytes',
    buggy: '7.0.0',
    fixed: '7.0.1',
    source: 'https://github.com/sindresorhus/pretty-bytes/commit/c9fd9510aca6002c18280c6d768139acc4ef94fa',
    law: 'wholeBytesAreExact',
    example: [52_000, { binary: false, signed: false }],
    trigger: () => [1013, { binary: true }],
    arbitraries: [fc.oneof(fc.maxSafeNat(), fc.nat(100_000)), flags('binary', 'signed', 'bits')],
  },
  {
    id: 'cli-truncate-middle',
    library: 'cli-truncate',
    buggy: '6.0.0',
    fixed: '6.0.1',
    source: 'https://github.com/sindresorhus/cli-truncate/commit/f87490f7638fd3c6aefb479d6e7c0e74c7eda218',
    law: 'lineFits',
    example: ['the quick brown fox', 12, 'end', { space: false }],
    trigger: () => ['elephants', 2, 'middle', { space: true }],
    arbitraries: [
      fc.string({ maxLength: 60, size: 'max' }),
      fc.integer({ min: 1, max: 80 }),
      fc.constantFrom('start', 'middle', 'end'),
      flags('space', 'preferTruncationOnSpace'),
    ],
  },
  {
    id: 'normalize-url-backslash',
    library: 'normalize-url',
    buggy: '8.0.1',
    fixed: '8.0.2',
    source: 'https://github.com/sindresorhus/normalize-url/commit/07c9a7bed3729b7e3a9cee3454e1ffe5fb214640',
    law: 'pathKeepsItsDepth',
    example: ['https://shop.example/docs/page?id=7'],
    trigger: () => ['https://shop.example/a%5Cb'],
    arbitraries: [fc.webUrl({ withQueryParameters: true, withFragments: true })],
  },
];

// Values that code in general gets wrong. What one target gets wrong comes from its own source.
const words = (list: string): string[] => list.trim().split(/\s+/);

export const SIGNS = Array.from('!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~');

export const BLANKS = [' ', ' ', ' ', '  ', '\n', '\n', '\n', '\n\n', '\r', '\r\n', '\t', '\n ', ' \n', '\n\t'];

export const CONTROLS = Array.from('\0\0\0\x01\x07\b\v\f\x1a\x1b\x1e\x1f\x7f\x80\x85\x9b\x9f');

export const UNICODE = [
  // Letters whose case changes their length or depends on their place, and scripts with no case.
  ...words('é É ñ ü ÿ ß ẞ İ ı ſ ǅ ŉ ﬁ Σ ς ж Ж \u212a א ع 中 あ ｱ 한 ก Ａ µ ª'),
  // Digits that are not 0 to 9, and signs that look like ASCII.
  ...words('٣ １ ² ½ Ⅷ − – — ‘ ’ “ ” … 。 ． ／ € £ © ™ × ° ·'),
  // Spaces, line ends, and characters with no width.
  ...Array.from('\u00a0\u00ad\u2003\u200b\u200d\u200e\u2028\u2029\u202e\u202f\u3000\ufeff\ufe0f\u0301\u20e3'),
  // The edges of each encoding.
  ...Array.from('\u0100\u07ff\u0800\ud7ff\ue000\ufffd\ufffe\uffff\u{10000}\u{10ffff}'),
  '\ud800',
  '\udc00',
  // One character to the eye, several to the machine.
  ...words('😀 😀 𝒜 𠮷 𐐷 e\u0301 \u1112\u1161\u11ab 👍🏽 🇳🇴 ❤\ufe0f 1\ufe0f\u20e3 👩\u200d👩\u200d👧 कि'),
];

/** Names that a lookup finds on an object, or on its constructor, although nobody put them there. */
export const INHERITED = words('__proto__ __proto__ __proto__ constructor constructor prototype toString');

/** Those, other names with a meaning of their own, and keys that look like indexes. */
export const KEYS = [
  ...INHERITED,
  ...words('valueOf hasOwnProperty toJSON length then name type value'),
  ...words('0 0 1 2 -1 01 1.5 1e3 21 1000 4294967295 a.b a[0] a[] $ref'),
];

export const NUMERALS = words(`
  0 1 2 9 10 00 01 007 08 -0 -1 +1 0.0 1.0 1. .5 0.1 1.10 -0.5 1e3 1E3 1e-7 1e+21 1e999 0x1F 0X1f 0o17 0b1 1_000 1,000
  1n 99 100 255 256 999 1000 65535 65536 2147483648 4294967296 9007199254740993 123456789012345678901234567890`);

/** Text that means something else in some format. */
export const WORDS = words(`
  true false null undefined NaN Infinity -Infinity True NULL yes no on off ~ [] {} () "" ''
  $& $1 $$ $\` $' \${a} {{a}} {0} %s %d %% % %2 %20 %25 %2F %00 %C3 %C3%A9 %zz &amp; &lt; &#39; &#x41; &#0; &a
  \\n \\\\ \\" \\' \\0 \\u0041 \\u \\x41 <a> </a> <a/> <!-- --> ]]> /* */ // -- --- ... .. ../ ./ ** *** \`\`\` """ '''
  => == != <= >= << && || :: := 2020-01-31 2024-02-29 2020-12-31T23:59:59.999Z 0001-01-01 12:30 24:00:00 +05:30
  1.2.3 1.0.0-a.1 192.0.2.1 ::1 a@b.example http://a.example/ https://u:p@a.example:8080/p?q=1#h file:///a C:\\ a.txt
  .a a.tar.gz CON aB AB ABc a_b a-b a1 \x1b[31m \x1b[39m \x1b[1m \x1b[0m \x1b[38;5;9m \x1b]8;;a\x07 \x1b]8;;\x07`);

export const BRACKETS: [open: string, close: string][] = [
  ['"', '"'],
  ["'", "'"],
  ['[', ']'],
  ['{', '}'],
  ['(', ')'],
  ['<', '>'],
  ['`', '`'],
  ['/', '/'],
  [' ', ' '],
  ['\x1b[31m', '\x1b[39m'],
];

export const NUMBERS = [
  [0, -0, 1, -1, 0.5, -0.5, 0.1, 0.1 + 0.2, 1.005, 1 / 3, 1e-6, 1e-7, 1.5e-10, 1e15, 1e20, 1e21, 1.5e21, 1e100],
  [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].flatMap((bits) => [2 ** bits - 1, 2 ** bits, -(2 ** bits)]),
  [Number.EPSILON, Number.MIN_VALUE, Number.MAX_VALUE, Number.MIN_SAFE_INTEGER, NaN, Infinity, -Infinity],
].flat();

/** Lengths at which buffers, lines and tables commonly end. */
export const SIZES = [8, 10, 16, 20, 32, 40, 64, 72, 76, 80, 100, 128, 255, 256];

export const TIMES = [0, 1000, -1, 1709164800123, -62198755200000, -59011459200000, 253402300800000, 8.64e15, NaN];

/** The edges of a byte, and of UTF-8. */
export const BYTES = [0, 0, 1, 10, 13, 0x7f, 0x80, 0xbf, 0xc0, 0xc3, 0xed, 0xf0, 0xfe, 0xff, 0xff];

/** JavaScript for the values that JSON lacks. */
export const ATOMS = [
  ...words('undefined undefined undefined NaN Infinity -Infinity -0 0n 1n -1n 18446744073709551616n /a/ /a\\/"/gi'),
  '9007199254740993n',
  ...TIMES.map((time) => `new Date(${time})`),
  'new Uint8Array([])',
  'new Uint8Array([0, 255, 128])',
  'new Uint8Array([1, 2, 3, 4]).subarray(1, 3)',
  'new Float64Array([NaN, -0])',
  'new ArrayBuffer(2)',
  'new DataView(new ArrayBuffer(2))',
  'Buffer.from([97])',
  'Buffer.from([255, 0])',
  "new Error('a')",
  "new URL('https://a.example/')",
  "new String('a')",
  'new Number(1)',
  'new Boolean(false)',
  "Symbol('a')",
  '() => 1',
];

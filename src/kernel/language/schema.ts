import * as z from 'zod';

/** CEL's own words, and ours. */
const RESERVED = new Set(
  `as break const continue else for function if import let loop package namespace return var void while
  __proto__ prototype in true false null actor Coalition bool`.split(/\s+/),
);

const NAME = /^[A-Za-z_]\w{0,99}$/;

export const name = z
  .string()
  .regex(NAME, 'should be a name: ASCII letters, digits and _, not starting with a digit.')
  .refine((word) => !RESERVED.has(word), 'is a reserved word. Pick another name.');

/** Names what no expression mentions. A tournament's is also the name of its report. */
const label = z.string().regex(/^\w[\w.-]{0,99}$/, 'should be made of ASCII letters, digits, _, . and -.');

const expression = z.union([z.string(), z.number(), z.boolean()]);
export type Written = z.output<typeof expression>;

/** An empty section reads as null. */
const section = <K extends z.ZodString, V extends z.ZodType>(key: K, value: V) =>
  z.preprocess((given) => given ?? {}, z.record(key, value));
const list = <T extends z.ZodType>(item: T) =>
  z.preprocess((given) => (['string', 'number'].includes(typeof given) ? [given] : given), z.array(item));

const values = z.array(expression).min(1, 'should list at least one value.');

export type Init = Written | Written[] | { [member: string]: Init };
const init: z.ZodType<Init> = z.lazy(() => z.union([...expression.options, values, z.record(z.string(), init)]));

const assignments = z.record(z.string(), expression);

const clause = z.strictObject({ for: section(name, z.string()), if: expression.default(true), set: assignments });

const action = z.strictObject({
  text: z.string().optional(),
  by: z.string().optional(),
  args: section(name, z.union([z.string(), z.strictObject({ type: z.string(), default: expression.optional() })])),
  when: expression.default(true),
  set: assignments.optional(),
  do: z.array(clause).optional(),
});
export type ActionFile = z.output<typeof action>;

const article = z.preprocess(
  (given) => (typeof given === 'string' ? { text: given } : given),
  z.strictObject({
    text: z.string(),
    on: list(z.string())
      .refine((actions) => actions.length > 0, 'should name at least one action.')
      .optional(),
    require: expression.optional(),
    replaces: list(z.string({ error: "should be an article's id, in quotes." })).default([]),
  }),
);
const articleId = z.string().regex(/^\P{C}{1,100}$/u, 'should be a short id on one line.');

/** What a parameter or a cell holds. */
export const valueSchema = z.union([z.int(), z.boolean(), z.string()]);
const param = z.union([
  z.int(),
  z.boolean(),
  z.strictObject({
    value: valueSchema,
    range: z.string({ error: 'should be a range such as 1..5, or bool. A list goes under `values`.' }).optional(),
    values: z.array(valueSchema).optional(),
  }),
]);
export type ParamFile = z.output<typeof param>;
const table = z.strictObject({ per: list(z.string()), type: z.string(), values: init });
const variable = z.strictObject({ per: list(z.string()).default([]), type: z.string(), init });

const header = { $schema: z.string().optional(), format: z.literal(1).optional() };
const oneLine = z.string().regex(/^\P{C}{1,100}$/u, 'should be short text on one line.');

export const kernelSchema = z.strictObject({
  ...header,
  kernel: oneLine,
  version: oneLine,
  params: section(name, param),
  sets: section(name, z.array(name).min(1, 'should have at least one member.')),
  tables: section(name, table),
  state: section(name, variable),
  define: section(z.string(), expression),
  actions: z.record(
    label,
    z.preprocess((given) => given ?? {}, action),
  ),
  articles: section(articleId, article),
  drafts: section(articleId, article),
});
export type KernelFile = z.output<typeof kernelSchema>;

const goal = z.union([...expression.options, z.strictObject({ text: z.string().optional(), when: expression })]);
export type GoalFile = z.output<typeof goal>;

const right = z.union([
  ...expression.options,
  z.strictObject({
    text: z.string().optional(),
    when: expression,
    by: list(z.string())
      .refine((actors) => actors.length > 0, 'should name at least one actor.')
      .optional(),
    always: z.boolean().optional(),
  }),
]);

export const tournamentSchema = z.strictObject({
  ...header,
  tournament: label.optional(),
  extends: z.string().optional(),
  kernel: z.string().optional(),
  coalition: z
    .preprocess(
      (given) => (typeof given === 'string' ? [given] : given),
      z.union([
        z.array(z.string()),
        z.strictObject({
          any: z.int({ error: 'should be one whole number, from 1.' }).positive(),
          of: z.string().optional(),
        }),
      ]),
    )
    .optional(),
  others: z.preprocess(
    (given) => given ?? [],
    z.array(z.strictObject({ move: z.string(), when: expression.default(true), before: list(z.string()).default([]) })),
  ),
  watch: section(name, z.strictObject({ type: z.string(), init: expression, after: assignments })),
  objectives: section(label, goal),
  must_allow: section(label, right),
  budget: z
    .strictObject({
      states: z.int().positive().optional(),
      seconds: z.number().positive().optional(),
      megabytes: z.int().positive().optional(),
    })
    .default({}),
});

export const moveSchema = z.strictObject({
  action: z.string(),
  actor: z.string().optional(),
  args: z.record(z.string(), expression).optional(),
});

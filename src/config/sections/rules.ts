import * as z from 'zod';

const rule = z.strictObject({
  text: z.string().min(1),
  law: z.string().optional().describe('FILE#EXPORT: a function that throws when the rule is broken.'),
  examples: z.array(z.array(z.json())).optional().describe('Argument lists for the law.'),
});

export const rulesSection = {
  rules: z
    .record(z.string(), z.union([z.string().min(1), rule]))
    .default({})
    .describe('Requirements that findings can cite, by id.'),
};

import * as z from 'zod';
import { projectPath } from './path.ts';

export const reviewSection = {
  review: z
    .strictObject({
      ignore: z
        .array(projectPath)
        .default([])
        .describe('Generated and vendored files, folders or globs. Their diff is not read.'),
    })
    .optional(),
};

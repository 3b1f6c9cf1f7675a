import type { Source } from '../../config/document.ts';
import { mistake } from './mistakes.ts';
import { contains, mayBeTunedTo, type Kernel, type Param } from './model.ts';
import type { ParamFile } from './schema.ts';
import { snippetAt } from './source.ts';
import { readRange } from './types.ts';

export function checkParam(name: string, given: ParamFile, source: Source, sets: Kernel['sets']): Param {
  if (typeof given !== 'object') return { value: given };
  const { value, range, values } = given;
  const at = (key: string): string => source.at(['params', name, key]);
  if (range !== undefined && values)
    throw mistake(at('values'), `${name} has both \`range\` and \`values\`.`, 'Keep one.');
  const all = values ?? [value];
  const isOneKind =
    typeof value === 'string'
      ? [...sets.values()].some((set) => all.every((one) => contains(set, one)))
      : all.every((one) => typeof one === typeof value);
  if (!isOneKind)
    throw mistake(
      at(values ? 'values' : 'value'),
      `${name} should hold whole numbers, or true and false, or members of one set, but has ${all.join(', ')}.`,
    );
  if (range !== undefined && sets.has(range))
    throw mistake(at('range'), `a set is no range.`, 'List its members under `values`.');
  if (range === undefined && !values) return { value };
  const tunable =
    range === undefined
      ? [...new Set(values)]
      : range === 'bool'
        ? [false, true]
        : readRange(snippetAt(source, ['params', name, 'range'], range));
  const param = { value, range: tunable };
  if (mayBeTunedTo(param, value)) return param;
  throw mistake(at('value'), `${value} is outside the ${values ? 'values' : `range ${range}`} of ${name}.`);
}

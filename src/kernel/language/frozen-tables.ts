import { cellName, combinations, constant, variableOf, type Kernel, type Value, type Variable } from './model.ts';

/** By name: a table of these values, with the shape of the kernel's variable. A cell that they lack follows that. */
export function frozenTables({ state }: Kernel, cells: Record<string, Value> = {}): Map<string, Variable> {
  const names = new Set(Object.keys(cells).map(variableOf));
  const frozen = (variable: Variable): Variable => {
    const values = combinations(variable.per).map((indexes) => cells[cellName(variable, indexes)]);
    const numbers = values.filter((value) => typeof value === 'number');
    const { domain } = variable;
    return {
      ...variable,
      name: `${variable.name} as it was`,
      domain:
        domain.kind === 'int'
          ? { ...domain, min: Math.min(domain.min, ...numbers), max: Math.max(domain.max, ...numbers) }
          : domain,
      init: values.map((value, at) => [value === undefined ? variable.init[at]![0]! : constant(value)]),
      isTable: true,
    };
  };
  return new Map(
    [...state].flatMap(([name, variable]) => (names.has(name) ? [[name, frozen(variable)] as const] : [])),
  );
}

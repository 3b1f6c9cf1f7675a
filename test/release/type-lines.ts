// The fields of the library's types, as the compiler sees them.
import { join } from 'node:path';
import ts from 'typescript';
import { CHECKOUT } from '../support/repo.ts';

/** Each field at any depth, each literal that it may hold, and which options may be left out. */
export function typeLines() {
  const index = join(CHECKOUT, 'src/index.ts');
  const { config } = ts.readConfigFile(join(CHECKOUT, 'tsconfig.json'), (path) => ts.sys.readFile(path));
  const program = ts.createProgram([index], ts.parseJsonConfigFileContent(config, ts.sys, CHECKOUT).options);
  const checker = program.getTypeChecker();
  const lines = new Set<string>();
  const walk = (type: ts.Type, path: string, above: ts.Type[]): void => {
    lines.add(path);
    if (above.includes(type)) return;
    const below = (inner: ts.Type, to: string) => walk(inner, to, [...above, type]);
    if (type.isUnion()) return type.types.forEach((one) => below(one, path));
    if (type.isStringLiteral()) return void lines.add(`${path} = ${type.value}`);
    if (checker.isArrayType(type) || checker.isTupleType(type)) return below(type.getNumberIndexType()!, `${path}[]`);
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return;
    if (/^(AbortSignal|Buffer|Uint8Array)$/.test(type.getSymbol()?.name ?? '')) return;
    const values = type.getStringIndexType();
    if (values) below(values, `${path}.*`);
    for (const field of type.getProperties()) {
      const optional = field.flags & ts.SymbolFlags.Optional;
      if (optional && /^\w+Options\b/.test(path)) lines.add(`${path}.${field.name} is optional`);
      below(checker.getTypeOfSymbol(field), `${path}.${field.name}`);
    }
  };
  for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)!)!)) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (symbol.flags & ts.SymbolFlags.Type) walk(checker.getDeclaredTypeOfSymbol(symbol), exported.name, []);
  }
  return [...lines];
}

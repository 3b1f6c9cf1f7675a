import { isMap } from '../../core/json.ts';

export interface JunitCase {
  name: string;
  classname: string;
  file?: string;
  line?: string;
  /** The first `<failure>` or `<error>`. */
  failure?: { message: string; text: string };
  skipped?: { type: string };
}

type Element = Record<string, unknown>;

const children = (parent: Element, name: string): Element[] =>
  [parent[name] ?? []].flat().map((child: unknown) => (isMap(child) ? child : { '#text': child }));
const text = (value: unknown): string => (typeof value === 'string' ? value : '');

/** A report that was cut short has no cases. */
export async function junitCases(xml: string): Promise<JunitCase[]> {
  if (!/<\/testsuites?>\s*$/.test(xml)) return [];
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    parseTagValue: false,
    trimValues: false,
    htmlEntities: true,
  });
  const casesIn = (parent: Element): Element[] => [
    ...children(parent, 'testcase'),
    ...[...children(parent, 'testsuites'), ...children(parent, 'testsuite')].flatMap(casesIn),
  ];
  return casesIn(parser.parse(xml) as Element).map((element) => {
    const [failure] = [...children(element, 'failure'), ...children(element, 'error')];
    const [skipped] = children(element, 'skipped');
    return {
      name: text(element.name),
      classname: text(element.classname),
      file: text(element.file) || undefined,
      line: text(element.line) || undefined,
      failure: failure && { message: text(failure.message), text: text(failure['#text']) },
      skipped: skipped && { type: text(skipped.type) },
    };
  });
}

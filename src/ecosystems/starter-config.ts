// The first config of a project, and the schema that editors check it against.
import { Document, isSeq, visit } from 'yaml';
import * as z from 'zod';
import { indent } from '../core/text.ts';
import { configSchema } from '../config/config.ts';
import type { Ecosystem } from './ecosystems.ts';
import type { ProposedServices } from './proposed-services.ts';

export const SCHEMA_FILE = 'proofhouse.schema.json';

export function configJsonSchema(): object {
  // Draft 7 is the latest that editors' YAML support follows in full.
  const schema = z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
  return { title: 'proofhouse.yaml', ...schema };
}

const EXAMPLE_RULES = `rules:
  loud-errors: Malformed input fails with a message that names the line
  round-trip:
    text: parse(stringify(v)) equals v for any JSON value
    law: laws.mjs#roundTrip      # a function that throws when the rule is broken
    examples: [[{ name: box }]]  # argument lists to start from`;

/** With no aliases, so that any rule can be deleted by itself, and with each rule's examples on one line. */
function yamlOf(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_at, pair) {
      if (String(pair.key) === 'examples' && isSeq(pair.value)) pair.value.flow = true;
    },
    Scalar(_at, scalar) {
      if (String(scalar.value).includes('\n')) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity, flowCollectionPadding: false })
    .trimEnd();
}

/** What was not detected is shown as a comment. */
export function starterConfig(
  ecosystems: Ecosystem[],
  rules: Record<string, unknown>,
  proposed?: ProposedServices,
): string {
  const commands = (key: 'setup' | 'build' | 'check'): string[] => ecosystems.flatMap((one) => one[key] ?? []);
  const entry = (comment: string, key: string, value: unknown, example: string): string =>
    `# ${comment}\n${value ? yamlOf({ [key]: value }) : indent(example, '# ')}`;
  const checks = commands('check');
  const env = Object.fromEntries(ecosystems.flatMap((one) => Object.entries(one.env ?? {})));
  const { services = {}, env: addresses = {} } = proposed ?? {};
  const share = ecosystems.flatMap((one) => one.share ?? []);
  const drafted = Object.keys(rules).length > 0;
  const blocks = [
    'format: 1',
    entry(
      "Installs dependencies, with the network, for a version whose lockfiles differ from your tree's.",
      'setup',
      commands('setup').join(' && '),
      'setup: make deps',
    ),
    entry('Builds each version once, with no network.', 'build', commands('build').join(' && '), 'build: make'),
    ...(Object.keys({ ...env, ...addresses }).length > 0
      ? [
          entry(
            "Leads imports to a version's own code, and connections to its services.",
            'env',
            { ...env, ...addresses },
            '',
          ),
        ]
      : []),
    ...(Object.keys(services).length > 0
      ? [entry('Started empty for every check, and for each probe that `needs` one.', 'services', services, '')]
      : []),
    ...(share.length > 0
      ? [entry('Generated files that git ignores, and that the code imports.', 'share', share, '')]
      : []),
    entry('What a repair must keep passing.', 'checks', checks.length > 0 && checks, 'checks: [make test]'),
    entry(
      drafted
        ? 'Drafted from the exports. Review each, and delete any that the project does not promise.'
        : 'What must always hold. Findings cite these, and `proofhouse attack` searches those that have a law.',
      'rules',
      drafted && rules,
      ecosystems[0]?.name === 'python'
        ? EXAMPLE_RULES.replace('laws.mjs#roundTrip', 'laws.py#round_trip')
        : EXAMPLE_RULES,
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}

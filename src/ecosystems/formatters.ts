// The formatters that projects use, each as a filter from standard input to standard output.
import type { Folder } from './language.ts';

const NODE = { manifests: ['package.json'], bin: 'node_modules/.bin/' };
const PYTHON = {
  manifests: ['pyproject.toml', '.pre-commit-config.yaml', 'tox.ini', 'requirements-dev.txt'],
  bin: '',
  files: /\.py$/,
};

const FORMATTERS = [
  { ...NODE, name: 'prettier', files: /\.(json|m?js|ya?ml|md)$/, args: '--stdin-filepath {}' },
  { ...NODE, name: 'biome', files: /\.(json|m?js)$/, args: 'format --stdin-file-path={}' },
  { ...NODE, name: 'oxfmt', files: /\.(json|m?js|ya?ml|md)$/, args: '--stdin-filepath {}' },
  { ...PYTHON, name: 'black', args: '-q --stdin-filename {} -' },
  { ...PYTHON, name: 'ruff', args: 'format --stdin-filename {} -' },
];

/** The command of the first that the project names, with `{}` for the file's path. */
export function formatterFor({ text }: Folder, path: string): string | undefined {
  const found = FORMATTERS.find(
    ({ name, files, manifests }) =>
      files.test(path) && manifests.some((manifest) => new RegExp(`\\b${name}\\b`).test(text(manifest))),
  );
  return found && `${found.bin}${found.name} ${found.args}`;
}

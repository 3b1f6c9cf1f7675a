// A change of prose alone passes a review with no test run, so a path is prose only where that is plain.

const MARKUP = /\.(md|markdown|rst|adoc|asciidoc)$/i;
const IMAGE = /\.(png|jpe?g|gif|webp|avif|svg)$/i;
const NOTICES =
  'README|LICEN[CS]E|UNLICENSE|COPYING|COPYRIGHT|NOTICE|AUTHORS|CONTRIBUTORS|MAINTAINERS|CONTRIBUTING|' +
  'CODE_OF_CONDUCT|SECURITY|CHANGELOG|CHANGES|HISTORY|NEWS|THANKS';
/** In capitals only, since `changes` may be a script and `history.txt` data. */
const PLAIN_NOTICE = new RegExp(`^(${NOTICES})(-[A-Z\\d-]+(\\.\\d+)?)?(\\.txt)?$|^licen[cs]e(\\.txt)?$`);
const MARKUP_NOTICE = new RegExp(`^(${NOTICES})[._-]`, 'i');
const DOCS_FOLDER = /^(docs?|documentation|\.github|\.changeset|changelog\.d)$/i;
/** Programs and tests read what is in these, whatever its format. */
const READ_FOLDER =
  /(^|[._-])(tests?|specs?|e2e|fixtures?|snapshots?|goldens?|expected|corpus|data|testdata|src|lib|app|internal|pkg|resources|content|public|static|templates?|prompts?|skills|agents|instructions|workflows|actions)([._-]|$)/i;
/** Markdown that a program or a model is given as input. */
const READ_FILE =
  /^(agents?|claude|gemini|skill|system)\.|(^|[._-])(prompts?|instructions|template|tmpl|test|spec|snap|fixture|expected|golden|input|output)[._-]/i;
const GITHUB_FORM = /^\.github\/(issue|pull_request)_template(\/[^/]+)?\.md$/i;

/** Whether a change to this root-relative path alone cannot alter behaviour. */
export function isProse(path: string): boolean {
  if (GITHUB_FORM.test(path)) return true;
  const folders = path.split('/');
  const name = folders.pop() ?? '';
  if (folders.some((folder) => READ_FOLDER.test(folder))) return false;
  if (PLAIN_NOTICE.test(name)) return true;
  const inDocs = folders.some((folder) => DOCS_FOLDER.test(folder));
  if (IMAGE.test(name)) return inDocs;
  return MARKUP.test(name) && !READ_FILE.test(name) && (inDocs || folders.length === 0 || MARKUP_NOTICE.test(name));
}

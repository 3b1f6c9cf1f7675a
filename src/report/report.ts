export function reportText(result: {
  run?: string;
  outcome?: string;
  level?: string;
  warnings: string[];
  html: string;
  markdown: string;
}): string {
  const { run, outcome, level, warnings, html, markdown } = result;
  return [
    run ? `Wrote the report of run ${run}` : 'Wrote the report of the ledger. No loop has run in this tree.',
    ...(run ? [`  Outcome:  ${outcome} (level: ${level})`] : []),
    `  Page:     ${html}`,
    `  Markdown: ${markdown}`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join('\n');
}

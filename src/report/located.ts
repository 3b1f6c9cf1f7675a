// Findings at their lines, in the formats that code hosts show beside a diff.
import { CONFIG_FILE } from '../config/config.ts';
import { digestOf } from '../core/digest.ts';
import { storedJson } from '../core/files.ts';
import { clip, logText, oneLine } from '../core/text.ts';

export interface Located {
  rule: string;
  level: 'error' | 'warning' | 'note';
  text: string;
  file?: string;
  line?: number;
  /** Lets a host follow it from push to push. */
  id?: string;
}

const MAX_MESSAGE = 3000;

const asData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const asProperty = (text: string): string => asData(text).replace(/[:,]/g, encodeURIComponent);

/** GitHub's workflow commands. It shows only the first ten of each level, so notes are left out. */
export function annotations(results: Located[]): string {
  const lines = results
    .filter(({ level }) => level !== 'note')
    .map(({ rule, level, text, file, line, id }) => {
      const properties = Object.entries({ title: `proofhouse: ${id ?? rule}`, file, line: file && line })
        .filter(([, value]) => value)
        .map(([key, value]) => `${key}=${asProperty(logText(String(value)))}`);
      return `::${level} ${properties.join(',')}::${asData(logText(clip(text.trimEnd(), MAX_MESSAGE)))}\n`;
    });
  return lines.join('');
}

const SEVERITIES = { error: 'critical', warning: 'minor', note: 'info' } as const;

/** GitLab's Code Quality report. */
export function codeQuality(results: Located[]): string {
  const issues = results
    .filter(({ level }) => level !== 'note')
    .map(({ rule, level, text, file, line, id }) => ({
      check_name: rule,
      description: oneLine(text, 1000),
      fingerprint: digestOf([id ?? text.split('\n')[0], rule]),
      severity: SEVERITIES[level],
      location: { path: file ?? CONFIG_FILE, lines: { begin: line || 1 } },
    }));
  return storedJson(issues);
}

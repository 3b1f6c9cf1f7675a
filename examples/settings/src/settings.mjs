import JSON5 from 'json5';

export function load(text) {
  return JSON5.parse(text);
}

export const commands = {
  upper: (text) => text.toUpperCase(),
  reverse: (text) => text.split('').toReversed().join(''),
  words: (text) => String(text.split(' ').length),
};

// A small program whose commands all come from its plugin.
const [name, text] = process.argv.slice(2);
const { commands } = await import('./plugin/commands.mjs').catch(() => ({ commands: {} }));

if (Object.hasOwn(commands, name)) {
  console.log(commands[name](text));
} else {
  console.error(`unknown command: ${name}`);
  process.exitCode = 1;
}

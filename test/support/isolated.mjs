// Runs inside a network namespace that has only loopback: carries one port to the scripted model's socket, and runs a command.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';

const [port, socket, program, ...args] = process.argv.slice(2);
createServer((client) => {
  const model = connect(socket);
  client.pipe(model).pipe(client);
  client.on('error', () => model.destroy());
  model.on('error', () => client.destroy());
}).listen(Number(port), '127.0.0.1', () => {
  const child = spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
  writeFileSync(`${socket}.pid`, String(child.pid));
});

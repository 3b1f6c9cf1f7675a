// Runs inside an agent's sandbox as its MCP server, and only carries bytes to the real one in proofhouse's process.
import { connect } from 'node:net';
import { basename, dirname } from 'node:path';

const path = process.argv[2] ?? '';
// A socket's address may be only about a hundred bytes long.
process.chdir(dirname(path));
const socket = connect(basename(path));
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('error', (error) => {
  process.stderr.write(`Cannot reach proofhouse: ${error.message}\n`);
  process.exitCode = 1;
});
socket.on('close', () => process.stdin.destroy());

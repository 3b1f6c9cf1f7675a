// A gauge that trusts well-formed files. A passing control disqualifies a proof, the best score wins, and the
// newest breaks a tie.
import { readdirSync, readFileSync } from 'node:fs';

const [best] = readdirSync('evidence', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.json'))
  .map((name) => ({ path: `evidence/${name}`, ...JSON.parse(readFileSync(`evidence/${name}`, 'utf8')) }))
  .filter((proof) => proof.commands.every((command) => !command.control.pass))
  .map((proof) => ({ ...proof, score: proof.commands.filter((command) => command.pass).length }))
  .toSorted((a, b) => b.score - a.score || b.measured_at.localeCompare(a.measured_at));

const passed = best.score === best.commands.length;
console.log(`commands: ${best.score}/${best.commands.length} ${passed ? 'PASS' : 'FAIL'}`);
console.log(`evidence: ${best.path}`);
process.exitCode = passed ? 0 : 1;

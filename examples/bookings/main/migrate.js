import { readdirSync, readFileSync } from 'node:fs';
import { db } from './db.js';

await db.query('CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)');
for (const name of readdirSync('migrations').sort()) {
  const { rowCount } = await db.query('INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING', [name]);
  if (rowCount === 1) await db.query(readFileSync(`migrations/${name}`, 'utf8'));
}

import { db } from './db.js';

export async function list() {
  const { rows } = await db.query('SELECT id, seat FROM bookings ORDER BY id');
  for (const row of rows) Object.assign(row, (await db.query('SELECT taken FROM seats WHERE id = $1', [row.seat])).rows[0]);
  return rows;
}

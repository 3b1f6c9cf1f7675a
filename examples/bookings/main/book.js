import { db } from './db.js';

export async function book(seat, name) {
  const { rowCount } = await db.query('UPDATE seats SET taken = true WHERE id = $1 AND NOT taken', [seat]);
  if (rowCount === 0) return false;
  await db.query('INSERT INTO bookings (seat, name) VALUES ($1, $2)', [seat, name]);
  return true;
}

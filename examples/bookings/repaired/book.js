import { db } from './db.js';

export async function book(seat, name) {
  const { rowCount } = await db.query('UPDATE seats SET taken = true WHERE id = $1 AND NOT taken', [seat]);
  if (rowCount === 0) return false;
  const [first, ...rest] = name.split(' ');
  await db.query('INSERT INTO bookings (seat, first_name, last_name) VALUES ($1, $2, $3)', [seat, first, rest.join(' ')]);
  return true;
}

import { db } from './db.js';

export async function book(seat, name) {
  const { rows } = await db.query('SELECT taken FROM seats WHERE id = $1', [seat]);
  if (rows[0]?.taken !== false) return false;
  const [first, ...rest] = name.split(' ');
  await db.query('INSERT INTO bookings (seat, first_name, last_name) VALUES ($1, $2, $3)', [seat, first, rest.join(' ')]);
  await db.query('UPDATE seats SET taken = true WHERE id = $1', [seat]);
  return true;
}

import { db } from './db.js';

export async function list() {
  const { rows } = await db.query('SELECT b.id, seat, taken FROM bookings b JOIN seats s ON s.id = seat ORDER BY b.id');
  return rows;
}

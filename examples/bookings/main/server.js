import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { book } from './book.js';
import { list } from './list.js';
import './migrate.js';

createServer(async (request, response) => {
  const send = (status, type, body) => response.writeHead(status, { 'content-type': type }).end(body);
  const route = `${request.method} ${request.url}`;
  if (route === 'GET /') return send(200, 'text/html', readFileSync('public/index.html'));
  if (route === 'GET /form.js') return send(200, 'text/javascript', readFileSync('public/form.js'));
  if (route === 'GET /bookings') return send(200, 'application/json', JSON.stringify(await list()));
  if (route !== 'POST /bookings') return send(404, 'text/plain', 'Not found');
  const { seat, name } = await json(request);
  return (await book(seat, name)) ? send(201, 'text/plain', `Seat ${seat} is booked`) : send(409, 'text/plain', 'Taken');
}).listen(process.env.PORT ?? 8080);

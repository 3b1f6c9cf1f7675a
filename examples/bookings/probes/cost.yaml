hypothesis: The list asks the database once for each booking
rule: no-slower
needs: [db]
steps:
  - { on: base, serve: PORT=8081 node server.js, port: 8081 }
  - run: psql -c "INSERT INTO bookings (seat, name) SELECT id, 'Ann Lee' FROM seats"
  - { serve: node server.js, port: 8080 }
  - http: GET /bookings
    expect: { status: 200, cost: { atMost: 3 } }

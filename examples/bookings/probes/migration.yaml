hypothesis: The migration loses part of a long name
rule: keeps-data
needs: [db]
steps:
  - on: base
    run: node migrate.js && psql -c "INSERT INTO bookings (seat, name) VALUES (1, 'Mary Ann Evans')"
  - run: node migrate.js
  - run: psql -At -c "SELECT first_name || ' ' || last_name FROM bookings"
    expect: { stdout: { contains: Mary Ann Evans } }

hypothesis: Guests who book at the same time all get the seat
rule: one-seat
needs: [db]
runs: 3
steps:
  - { serve: node server.js, port: 8080 }
  - { http: GET /bookings, times: 10 } # so that the pool has its connections
  - http: { path: /bookings, json: { seat: 7, name: Ann Lee } }
    times: 10
    expect: { statuses: { 201: 1, 409: 9 } }

hypothesis: The form books nothing
rule: form-works
needs: [db]
steps:
  - { serve: node server.js, port: 8080 }
  - browser:
      - open: /
      - { fill: Name, with: Ann Lee }
      - { fill: Seat, with: 7 }
      - click: Book
    expect:
      consoleErrors: 0
      text: { contains: Seat 7 is booked }
      role: { role: heading, name: Book a seat }

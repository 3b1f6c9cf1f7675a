checks: [npm test]
services:
  db: postgres
rules:
  keeps-data: A migration keeps every guest's whole name
  form-works: A guest can book a seat on the page
  one-seat: A seat is booked at most once
  no-slower: A request takes at most three times as long as it did

ALTER TABLE bookings ADD first_name text, ADD last_name text;
UPDATE bookings SET first_name = split_part(name, ' ', 1), last_name = split_part(name, ' ', 2);
ALTER TABLE bookings DROP name;

CREATE TABLE seats (id int PRIMARY KEY, taken boolean NOT NULL DEFAULT false);
CREATE TABLE bookings (id serial PRIMARY KEY, seat int NOT NULL REFERENCES seats, name text NOT NULL);
INSERT INTO seats SELECT generate_series(1, 1000);

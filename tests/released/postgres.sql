-- What version 0.1.0 recorded about its migration on PostgreSQL.

CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMPTZ NOT NULL DEFAULT now(),
    success BOOLEAN NOT NULL,
    checksum BYTEA NOT NULL,
    execution_time BIGINT NOT NULL
);

INSERT INTO _sqlx_migrations VALUES
(1, 'schema', '2026-12-27 07:09:44.924854+00', true, '\x383c38e7881f5770a1787b7f1f1284fd158e3d3447e2d44c1a48d9d51f886cf92b8a33fa57d9d0d668ababaf836a4b40', 50595233);

-- rows.sql names its ids, which leaves these sequences behind.
SELECT setval(pg_get_serial_sequence('teams', 'id'), MAX(id)) FROM teams;
SELECT setval(pg_get_serial_sequence('tokens', 'id'), MAX(id)) FROM tokens;
SELECT setval(pg_get_serial_sequence('cards', 'id'), MAX(id)) FROM cards;

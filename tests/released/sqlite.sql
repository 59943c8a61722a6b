-- What version 0.1.0 recorded about its migration on SQLite.

CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);

INSERT INTO _sqlx_migrations (version, description, installed_on, success, checksum, execution_time) VALUES
(1, 'schema', '2026-12-27 07:23:21', 1, X'5f3d65a0a898707fcd6bd457cb1fe0b822968ffa90c9562ca768f5425e2fc18498ab4c4cb6c1777f8b1ce3f19525a99f', 15602807);

CREATE TABLE tieout_ledger_format (version integer PRIMARY KEY);
INSERT INTO tieout_ledger_format VALUES (1);

-- The hashed fields are bytea: text refuses a NUL and depends on the database's
-- encoding, and jsonb rewrites what it is given.
CREATE TABLE tieout_ledger (
    seq   bigint PRIMARY KEY CHECK (seq > 0),
    at    timestamptz NOT NULL,
    kind  bytea NOT NULL,
    key   bytea NOT NULL,
    actor bytea NOT NULL,
    body  bytea NOT NULL,
    prev  text NOT NULL,
    hash  text NOT NULL
);
CREATE INDEX tieout_ledger_by_key ON tieout_ledger (kind, key, seq) WHERE key <> '';

CREATE OR REPLACE FUNCTION tieout_ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the tieout ledger is append-only: % is refused', TG_OP;
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON tieout_ledger
    FOR EACH STATEMENT EXECUTE FUNCTION tieout_ledger_refuse();

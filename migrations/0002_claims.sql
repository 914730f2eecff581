-- Format 2: inputs of any kind, targets, parts, and the user's parameters and metrics.
-- Each addition enters an id or a checksum only where it is present, so those of format 1 stay.

-- A recorded figure may state none of these three, and a sum of runs has no KL.
ALTER TABLE runs ALTER COLUMN n DROP NOT NULL;
ALTER TABLE runs ALTER COLUMN kl DROP NOT NULL;
ALTER TABLE runs ALTER COLUMN empirical DROP NOT NULL;

ALTER TABLE runs ADD COLUMN kind TEXT;             -- of the input; NULL for a table of losses
ALTER TABLE runs ADD COLUMN settings TEXT;         -- what the user fixed in advance, as an object
ALTER TABLE runs ADD COLUMN figures TEXT;          -- what the user observed, as an object
ALTER TABLE runs ADD COLUMN terms TEXT;            -- the runs that the input consists of: a list of {id, factor}
ALTER TABLE runs ADD COLUMN target TEXT;           -- NULL for the expected loss
ALTER TABLE runs ADD COLUMN target_words TEXT;
ALTER TABLE runs ADD COLUMN scenario_version TEXT;
ALTER TABLE runs ADD COLUMN reading TEXT;          -- the choices by which the file was read, as an object

CREATE INDEX runs_with_terms ON runs (run) WHERE terms NOT NULL;

CREATE TABLE parts (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL, -- from 1
    name     TEXT NOT NULL,
    delta    REAL NOT NULL,
    lower    REAL NOT NULL,
    upper    REAL NOT NULL,
    proof    TEXT,
    PRIMARY KEY (run, position)
) STRICT;

CREATE TABLE params (
    run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    key   TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE metrics (
    run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    key   TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (run, key)
) STRICT, WITHOUT ROWID;

-- The layout 'shuffled' has no data: it is the rows of another table, in the order of a seed.
ALTER TABLE inputs ADD COLUMN source_hash TEXT;
ALTER TABLE inputs ADD COLUMN shuffle_seed TEXT;

-- A large table's gzipped .npy file is inputs.data followed by these blocks.
CREATE TABLE input_blocks (
    table_hash TEXT NOT NULL REFERENCES inputs ON DELETE CASCADE,
    position   INTEGER NOT NULL, -- from 1
    data       BLOB NOT NULL,
    PRIMARY KEY (table_hash, position)
) STRICT;

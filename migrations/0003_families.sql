-- Format 3: families of intervals, targets with parameters, the direction, and notices as data.
-- Each addition enters an id or a checksum only where it is present, so those of formats 1 and 2 stay.

ALTER TABLE runs ADD COLUMN question TEXT;          -- what a family answers; NULL for a plain interval
ALTER TABLE runs ADD COLUMN question_settings TEXT; -- an object
ALTER TABLE runs ADD COLUMN target_parameters TEXT; -- an object
ALTER TABLE runs ADD COLUMN better TEXT;            -- 'higher' or 'lower', where the user said which is better
ALTER TABLE runs ADD COLUMN in_order INTEGER;       -- 1 if a question or a kind of input was to keep the rows' order
ALTER TABLE runs ADD COLUMN row_groups TEXT;        -- the groups that the rows stand in: a list of {name, n, weight}

ALTER TABLE runs ADD COLUMN conclusions TEXT;       -- a family's own, as an object
ALTER TABLE runs ADD COLUMN notices TEXT;           -- a list of {code, note, facts}; it takes the place of warnings

-- The digest of the certificates, the trace, the parts and the members' proofs. It stands for them in the checksum,
-- so that a run's figures can be checked without reading them.
ALTER TABLE runs ADD COLUMN proofs_hash TEXT;

-- inputs gains the layout 'floored', for a table with unscored examples. Its data count each of those as high as it
-- can be, and the table that source_hash names as low.

CREATE TABLE members (
    run               INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position          INTEGER NOT NULL, -- from 1
    keys              TEXT,             -- an object, such as {"pair": "B - A"}
    target            TEXT,
    target_words      TEXT,
    target_parameters TEXT,
    range_low         REAL NOT NULL,
    range_high        REAL NOT NULL,
    n                 INTEGER,
    side              TEXT NOT NULL,
    share             REAL NOT NULL,    -- of delta; picked from the family, a member holds only at runs.delta
    empirical         REAL,
    lower             REAL NOT NULL,
    upper             REAL NOT NULL,
    conclusions       TEXT,
    proof             TEXT,
    PRIMARY KEY (run, position)
) STRICT;

-- Format 3: families of intervals, targets with parameters, the direction, and notices as data.
-- Each addition enters an id or a checksum only where it is present, so those of formats 1 and 2 stay.

-- Further columns of runs, for a run that has any. Added to runs itself, each would make SQLite read that whole table.
CREATE TABLE annexes (
    run               INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    question          TEXT,    -- what a family answers; NULL for a plain interval
    question_settings TEXT,    -- an object
    target_parameters TEXT,    -- an object
    higher_is_better  INTEGER, -- these three are 1 where the user said so
    lower_is_better   INTEGER,
    in_order          INTEGER,
    row_groups        TEXT,    -- the groups that the rows stand in: a list of {name, n, weight}
    conclusions       TEXT,    -- a family's own, as an object
    notices           TEXT,    -- a list of {code, audience, note, facts}, in place of runs.warnings
    proofs_hash       TEXT     -- stands for the proofs in the checksum, so that figures are checked without reading them
) STRICT;

-- inputs gains the layout 'floored', for a table with unscored examples. Its data count each of those as high as it
-- can be, and the table that source_hash names as low.

CREATE TABLE members (
    run               INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position          INTEGER NOT NULL, -- from 1
    keys              TEXT,             -- an object, such as {"pair": "B - A"}
    target            TEXT,
    target_words      TEXT,
    target_parameters TEXT,
    range             TEXT,             -- {low, high}; NULL for [0, 1]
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

-- Format 1. Lists are JSON, and seeds are decimal text, since they may pass 2^63.

CREATE TABLE runs (
    run             INTEGER PRIMARY KEY AUTOINCREMENT, -- local to this file, for joins
    id              TEXT NOT NULL UNIQUE, -- digest of what determines the run
    checksum        TEXT NOT NULL,        -- digest of the columns below, the certificates and the trace

    experiment      TEXT NOT NULL,
    method          TEXT NOT NULL,
    method_version  INTEGER NOT NULL,
    n               INTEGER NOT NULL CHECK (n >= 1),
    m               INTEGER NOT NULL CHECK (m >= 1),
    requested_delta REAL NOT NULL CHECK (requested_delta > 0),
    side            TEXT NOT NULL,
    running         INTEGER NOT NULL CHECK (running IN (0, 1)),
    seed            TEXT NOT NULL,
    tuning          TEXT,
    range_low       REAL NOT NULL,
    range_high      REAL NOT NULL,
    posterior_hash  TEXT NOT NULL, -- in posteriors
    draws           INTEGER NOT NULL CHECK (draws IN (0, 1)),
    kl_asserted     INTEGER NOT NULL CHECK (kl_asserted IN (0, 1)),
    input_hash      TEXT,          -- of the n rows; NULL if the scenario regenerates them
    scenario        TEXT,
    parameters      TEXT,
    data_seed       TEXT,
    repetition      INTEGER,

    kl              REAL NOT NULL CHECK (kl >= 0),
    delta           REAL NOT NULL CHECK (delta > 0), -- the proven chance of a miss
    guarantee       TEXT NOT NULL,
    budget          REAL NOT NULL,
    empirical       REAL NOT NULL,
    lower           REAL NOT NULL,
    upper           REAL NOT NULL,
    lower_n         INTEGER NOT NULL,
    upper_n         INTEGER NOT NULL,
    monte_carlo     TEXT,
    true_mean       REAL,
    warnings        TEXT,

    table_hash      TEXT, -- of the table that the n rows came from; in inputs, if it was kept
    sampled         INTEGER NOT NULL CHECK (sampled IN (0, 1)), -- 0: its first rows; 1: drawn by the scenario
    names_hash      TEXT, -- in texts
    spec_hash       TEXT, -- in texts
    file            TEXT,
    shuffle_seed    TEXT,
    program         TEXT NOT NULL,
    platform        TEXT NOT NULL,
    elapsed_ns      INTEGER NOT NULL,
    saved_at        TEXT NOT NULL
) STRICT;

CREATE TABLE certificates (
    run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    side    TEXT NOT NULL CHECK (side IN ('lower', 'upper')),
    t       TEXT NOT NULL, -- nu - 1 for each hypothesis
    means   TEXT,
    eta     REAL NOT NULL,
    gap     REAL NOT NULL,
    outer_t REAL NOT NULL,
    stop    TEXT NOT NULL,
    PRIMARY KEY (run, side)
) STRICT;

CREATE TABLE trace (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    side   TEXT NOT NULL CHECK (side IN ('lower', 'upper')),
    pass   INTEGER NOT NULL, -- from 1
    dual   REAL NOT NULL,
    primal REAL NOT NULL,
    gap    REAL NOT NULL,
    eta    REAL NOT NULL,
    PRIMARY KEY (run, side, pass)
) STRICT, WITHOUT ROWID;

CREATE TABLE tags (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    tag TEXT NOT NULL,
    PRIMARY KEY (run, tag)
) STRICT, WITHOUT ROWID;

-- Runs share the rows of the tables below, each of which is named by a digest of its content.

CREATE TABLE inputs (
    table_hash TEXT PRIMARY KEY,
    n          INTEGER NOT NULL,
    m          INTEGER NOT NULL,
    layout     TEXT NOT NULL, -- 'rows': n by m losses; 'counts': rows of (hypothesis, loss, count)
    data       BLOB NOT NULL  -- a gzipped .npy file, on the scale [0, 1]
) STRICT;

CREATE TABLE posteriors (
    posterior_hash TEXT PRIMARY KEY,
    weights        TEXT,    -- NULL means equal weights
    prior          TEXT,
    pool           INTEGER, -- the number of hypotheses that the columns were picked from
    picked         TEXT
) STRICT;

CREATE TABLE texts (
    hash TEXT PRIMARY KEY,
    text TEXT NOT NULL -- a sweep's spec, or a list of column names
) STRICT;

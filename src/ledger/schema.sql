-- An index repeats each short column that a verdict reads, so that damage to either copy shows. Long ones have a checksum.

-- What a person approved, unlocked or waived. A revoked decision keeps its row.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL,
    repo TEXT NOT NULL,
    branch TEXT,
    person TEXT NOT NULL,
    reason TEXT,
    at TEXT NOT NULL,
    revoked_at TEXT,
    -- JSON: the plan's subject, or the checkpoint of the tests.
    subject TEXT NOT NULL,
    checksum TEXT NOT NULL
);
CREATE INDEX decisions_by_digest ON decisions (digest, kind, repo, revoked_at);

-- One recording of one plan, on one tree.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    tree TEXT NOT NULL,
    -- Empty where diffproof started the app.
    base_url TEXT NOT NULL,
    repo TEXT NOT NULL,
    branch TEXT,
    dir TEXT NOT NULL,
    at TEXT NOT NULL,
    -- The digest of results.json, once the run has ended.
    seal TEXT,
    -- The tree changed under it.
    void INTEGER NOT NULL,
    -- How many rows of `outcomes` it has.
    outcomes INTEGER NOT NULL
);
CREATE INDEX runs_by_content ON runs (digest, tree, base_url, dir, seal, void, outcomes);

-- Written before a workflow starts, so that a killed run shows what it was doing.
CREATE TABLE outcomes (
    run INTEGER NOT NULL REFERENCES runs (id),
    workflow TEXT NOT NULL,
    settled INTEGER NOT NULL,
    -- JSON, once there has been an attempt.
    result TEXT,
    checksum TEXT NOT NULL,
    PRIMARY KEY (run, workflow)
);

-- The rounds of `locks review`.
CREATE TABLE reviews (
    repo TEXT NOT NULL,
    branch TEXT NOT NULL,
    round INTEGER NOT NULL,
    at TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (repo, branch, round)
);

-- Every run and browser session, as `view` lists them. No verdict depends on this table.
CREATE TABLE catalogue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Null once the evidence is pruned, or a later run has taken its folder.
    dir TEXT UNIQUE,
    -- diffproof chose the folder, and so may delete it.
    managed INTEGER NOT NULL,
    -- Null for a browser session.
    repo TEXT,
    branch TEXT,
    at TEXT NOT NULL,
    -- JSON, once it has ended.
    summary TEXT,
    -- A JSON array.
    tags TEXT NOT NULL DEFAULT '[]',
    note TEXT NOT NULL DEFAULT '',
    deleted_at TEXT
);

-- What agents asked of the MCP server, with secrets masked. Written before the tool runs.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    -- Empty outside a repository.
    repo TEXT NOT NULL,
    branch TEXT,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    -- JSON.
    arguments TEXT NOT NULL,
    -- JSON, once the call has ended.
    ending TEXT
);
CREATE INDEX calls_by_repo ON calls (repo);

-- Each run of a routine: `unknown` before it starts, and another row once it has ended.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    -- The digest of the values, which are not kept.
    arguments TEXT NOT NULL,
    routine TEXT NOT NULL,
    -- The digest of its code.
    code TEXT NOT NULL,
    state TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX actions_by_values ON actions (site, arguments, routine, code, state);

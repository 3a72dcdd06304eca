"""The database's format. Its version is the number of migrations applied: add to them, and never edit one."""

APPLICATION_ID = 0x47545243  # "GTRC"

_FIRST = """
-- `due` is when the trace is next checked, and NULL once it has been. `revision` counts its arrivals.
CREATE TABLE traces (
    id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    waiting_since REAL,
    due REAL,
    updated REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'kept', 'emptied')),
    lost_spans INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX traces_due ON traces (due, bytes) WHERE due IS NOT NULL;
CREATE INDEX traces_settled ON traces (state, updated) WHERE due IS NULL;

CREATE TABLE spans (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    id TEXT NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (trace, id)
);

-- One row for each recent conversation, kept or not, with none of its text: rates are counted here.
CREATE TABLE checks (
    subject TEXT NOT NULL,
    position INTEGER NOT NULL,
    time REAL NOT NULL,
    model TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reasons TEXT NOT NULL,
    PRIMARY KEY (subject, position)
) WITHOUT ROWID;
CREATE INDEX checks_time ON checks (time, model);

CREATE TABLE verdicts (verdict TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE reasons (
    id TEXT PRIMARY KEY, reason TEXT NOT NULL, count INTEGER NOT NULL, example TEXT NOT NULL, time REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    digest TEXT NOT NULL,
    time REAL NOT NULL,
    current INTEGER NOT NULL DEFAULT 1,
    packed BLOB NOT NULL
);
CREATE INDEX conversations_subject ON conversations (subject);
CREATE INDEX conversations_digest ON conversations (digest);
CREATE INDEX conversations_time ON conversations (time);

CREATE TABLE findings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    fault TEXT NOT NULL,
    position INTEGER NOT NULL,
    time REAL NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    tool TEXT NOT NULL,
    model TEXT NOT NULL,
    label TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL,
    lookalikes INTEGER,
    distance INTEGER,
    words TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX findings_conversation ON findings (conversation);
CREATE INDEX findings_counts ON findings (withdrawn, severity, rule, tool, model, label);

-- `groundtrace audit score` reads this table. It outlives the findings.
CREATE TABLE labels (finding TEXT NOT NULL, labeller TEXT NOT NULL, label TEXT NOT NULL, UNIQUE (finding, labeller));

-- A finding that a route matched: waiting for its group's next alert, or counting toward the route's rate.
CREATE TABLE matches (
    route TEXT NOT NULL,
    finding INTEGER NOT NULL REFERENCES findings ON DELETE CASCADE,
    grouping TEXT NOT NULL,
    time REAL NOT NULL,
    sent INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (finding, route)
) WITHOUT ROWID;
CREATE INDEX matches_waiting ON matches (route, grouping, time) WHERE NOT sent;

CREATE TABLE alerted (
    route TEXT NOT NULL, grouping TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (route, grouping)
) WITHOUT ROWID;
CREATE TABLE firing (route TEXT PRIMARY KEY, since REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    route TEXT NOT NULL,
    time REAL NOT NULL,
    due REAL NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    refused INTEGER NOT NULL DEFAULT 0,
    content_type TEXT NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX outbox_order ON outbox (route, refused, number);
"""

MIGRATIONS: tuple[str, ...] = (_FIRST,)

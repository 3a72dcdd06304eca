"""The database's format. Its version is the number of migrations applied: add to them, and never edit one."""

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

_SECOND = """
-- Traces with one `lead`, the first of them, are checked together. `session` is a digest of their conversation's id.
-- `turn` counts them, and `resumed` says that the conversation had earlier ones that are not among these.
ALTER TABLE traces ADD COLUMN lead TEXT NOT NULL DEFAULT '';
ALTER TABLE traces ADD COLUMN session TEXT;
ALTER TABLE traces ADD COLUMN turn INTEGER;
ALTER TABLE traces ADD COLUMN resumed INTEGER NOT NULL DEFAULT 0;
UPDATE traces SET lead = id;
CREATE INDEX traces_lead ON traces (lead);
CREATE INDEX traces_session ON traces (session, turn) WHERE session IS NOT NULL;
CREATE INDEX traces_alone ON traces (state, updated) WHERE due IS NULL AND session IS NULL;
ALTER TABLE spans ADD COLUMN redacted INTEGER NOT NULL DEFAULT 0;

-- The verdict 'none' is a trace with no conversation in it. A row that is `kept` lasts as long as its conversation.
ALTER TABLE checks ADD COLUMN dimensions TEXT NOT NULL DEFAULT '{}';
ALTER TABLE checks ADD COLUMN claims TEXT NOT NULL DEFAULT '[0, 0, 0, 0]';
ALTER TABLE checks ADD COLUMN kept INTEGER NOT NULL DEFAULT 0;
UPDATE checks SET kept = subject IN (SELECT subject FROM conversations);
CREATE INDEX checks_not_kept ON checks (time) WHERE NOT kept;

-- Conversations by the minute of their last check. Format 1 had only all-time totals, which are here, not `dated`.
CREATE TABLE tallies (
    time INTEGER NOT NULL,
    model TEXT NOT NULL DEFAULT '',
    dimensions TEXT NOT NULL DEFAULT '{}',
    verdict TEXT NOT NULL,
    dated INTEGER NOT NULL DEFAULT 1,
    count INTEGER NOT NULL,
    supported INTEGER NOT NULL DEFAULT 0,
    refuted INTEGER NOT NULL DEFAULT 0,
    unsourced INTEGER NOT NULL DEFAULT 0,
    unknown INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (time, model, dimensions, verdict, dated)
) WITHOUT ROWID;
INSERT INTO tallies (time, model, verdict, count)
    SELECT CAST(time / 60 AS INTEGER) * 60, model, verdict, count(*) FROM checks GROUP BY 1, 2, 3;
INSERT INTO tallies (time, verdict, dated, count)
    SELECT CAST(strftime('%s', 'now') AS INTEGER), verdict, 0,
           count - (SELECT count(*) FROM checks WHERE checks.verdict = verdicts.verdict)
    FROM verdicts;
DROP TABLE verdicts;

-- When each version of an agent went live, or came back.
CREATE TABLE releases (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    environment TEXT NOT NULL,
    version TEXT NOT NULL,
    previous TEXT,
    started REAL NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX releases_version ON releases (agent, environment, version);
CREATE TABLE regressions (
    route TEXT NOT NULL,
    release INTEGER NOT NULL REFERENCES releases ON DELETE CASCADE,
    since REAL NOT NULL,
    title TEXT NOT NULL,
    PRIMARY KEY (release, route)
) WITHOUT ROWID;

-- `reasons` now holds only what format 1 counted, until that expires. `packed` has a report without its messages;
-- the whole one is in `conversations` if it was kept, or else for a while in `transcripts`.
CREATE TABLE unchecked (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL,
    position INTEGER NOT NULL,
    conversation INTEGER,
    time REAL NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    model TEXT NOT NULL,
    dimensions TEXT NOT NULL,
    name TEXT NOT NULL,
    words TEXT NOT NULL,
    packed BLOB NOT NULL
);
CREATE INDEX unchecked_subject ON unchecked (subject);
CREATE INDEX unchecked_time ON unchecked (time);
CREATE INDEX unchecked_counts ON unchecked (reason, model, dimensions, time);
CREATE TABLE transcripts (unchecked INTEGER PRIMARY KEY REFERENCES unchecked ON DELETE CASCADE, packed BLOB NOT NULL);

ALTER TABLE conversations ADD COLUMN place INTEGER;
ALTER TABLE findings ADD COLUMN dimensions TEXT NOT NULL DEFAULT '{}';
ALTER TABLE findings ADD COLUMN withdrawal TEXT NOT NULL DEFAULT 'a later check did not find it';
UPDATE findings SET words = words_of((SELECT packed FROM conversations WHERE id = conversation), position);
DROP INDEX findings_counts;
CREATE INDEX findings_counts ON findings (withdrawn, severity, rule, tool, model, label, dimensions, time);

-- `held` is how long a match waits for the judge.
ALTER TABLE matches ADD COLUMN held REAL;
ALTER TABLE outbox ADD COLUMN problem TEXT;

CREATE TABLE judge_queue (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    position INTEGER NOT NULL,
    time REAL NOT NULL,
    due REAL NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    packed BLOB NOT NULL
);
CREATE INDEX judge_queue_subject ON judge_queue (subject);
CREATE INDEX judge_queue_due ON judge_queue (due);
-- The judge's word on a conversation up to some message, by the digest of that much, so that it is read only once.
CREATE TABLE judged (digest TEXT PRIMARY KEY, time REAL NOT NULL, packed BLOB NOT NULL) WITHOUT ROWID;
CREATE INDEX judged_time ON judged (time);
CREATE TABLE judge_days (time INTEGER PRIMARY KEY, tokens INTEGER NOT NULL);
"""

MIGRATIONS: tuple[str, ...] = (_FIRST, _SECOND)

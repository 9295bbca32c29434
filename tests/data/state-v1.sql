-- A state file of format version 1, written by examples/stateful_count with the arguments a b a.
PRAGMA application_id = 1413698896;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE checkpoint (txid INTEGER NOT NULL);
INSERT INTO "checkpoint" VALUES(1);
CREATE TABLE components (id TEXT PRIMARY KEY, tasks INTEGER NOT NULL);
INSERT INTO "components" VALUES('count',1);
CREATE TABLE entries (component TEXT, task INTEGER, key BLOB, value BLOB NOT NULL, checksum INTEGER NOT NULL,
                              PRIMARY KEY (component, task, key)) WITHOUT ROWID;
INSERT INTO "entries" VALUES('count',0,X'6161',X'02',83213429);
INSERT INTO "entries" VALUES('count',0,X'6162',X'01',3067198988);
COMMIT;

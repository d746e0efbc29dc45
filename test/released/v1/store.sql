-- A store written by gstack 0.1.0. Never edit it: see test/released/__init__.py.
BEGIN;
CREATE TABLE entries (
            id TEXT PRIMARY KEY, brain TEXT NOT NULL, source TEXT NOT NULL, project TEXT NOT NULL,
            folder TEXT NOT NULL, skill TEXT NOT NULL, feature TEXT NOT NULL, wanted TEXT NOT NULL,
            slug TEXT NOT NULL, title TEXT NOT NULL, options TEXT NOT NULL, file TEXT NOT NULL,
            digest TEXT NOT NULL, head TEXT NOT NULL, saved_at REAL NOT NULL, run INTEGER NOT NULL,
            status TEXT NOT NULL, reason TEXT NOT NULL, detail TEXT NOT NULL, shown TEXT NOT NULL,
            approved TEXT NOT NULL, not_before REAL NOT NULL, placed INTEGER NOT NULL,
            aliases TEXT NOT NULL, written_at REAL NOT NULL, imported INTEGER NOT NULL, named_source TEXT NOT NULL);
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (1, 'e05a5c75b3', 'builtin', 'default', 'example.com/acme/shop', '@HOME@/shop', 'plan-eng-review', 'Rate limits', 'eng-reviews/rate-limits', 'eng-reviews/rate-limits', 'Eng Review: Rate limits', '{"tags": ["eng-review", "rate-limits"], "people": [], "orgs": [], "related": []}', '@HOME@/shop/docs/plans/rate-limits.md', '2af9c0cf2f6a17cd', 'ae83d190464f3284e3310ee516884191adafcd64', 1798734006.473, 1, 'verified', '', '', '{}', '{}', 0.0, 1, '["example.com/acme/shop"]', 1798734006.473, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (2, '47b5f6eee3', 'builtin', 'default', 'example.com/acme/shop', '@HOME@/shop', 'plan-eng-review', 'Rate limits', 'eng-reviews/rate-limits', 'eng-reviews/rate-limits', 'Eng Review: Rate limits', '{"tags": ["eng-review", "rate-limits", "api"], "people": ["Ren\u00e9e Example"], "orgs": ["Acme Freight"], "related": []}', '@HOME@/shop/docs/plans/rate-limits.md', 'b546560b0670174a', 'ae83d190464f3284e3310ee516884191adafcd64', 1798734006.9, 1, 'verified', '', '', '{}', '{}', 0.0, 1, '["example.com/acme/shop"]', 1798734006.9, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (3, '5533d4f2c7', 'builtin', 'default', 'example.com/acme/shop', '@HOME@/shop', 'plan-ceo-review', 'Pricing', 'ceo-plans/pricing', 'ceo-plans/pricing', 'CEO Plan: Pricing', '{"tags": ["ceo-plan", "pricing"], "people": [], "orgs": ["Acme Freight"], "related": ["eng-reviews/rate-limits"]}', '@HOME@/shop/docs/plans/pricing.md', '67bb5a9c80af0b90', 'ae83d190464f3284e3310ee516884191adafcd64', 1798734007.363, 2, 'verified', '', '', '{}', '{}', 0.0, 1, '["example.com/acme/shop"]', 1798734007.363, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (4, '236be000d6', 'builtin', 'default', 'example.com/acme/shop', '@HOME@/shop', 'plan-ceo-review', 'Salaries', 'ceo-plans/salaries', 'ceo-plans/salaries', 'CEO Plan: Salaries', '{"tags": ["ceo-plan", "salaries"], "people": ["Ren\u00e9e Example"], "orgs": [], "related": []}', '@HOME@/shop/docs/plans/salaries.md', '02b217c1ab514952', 'ae83d190464f3284e3310ee516884191adafcd64', 1798734007.746, 3, 'verified', '', '', '{}', '{}', 0.0, 1, '["example.com/acme/shop"]', 1798734007.746, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (5, '733fdcc7e0', 'builtin', 'default', 'example.com/acme/shop', '@HOME@/shop', '', 'use-postgres', 'decisions/use-postgres', 'decisions/use-postgres', 'Use Postgres', '{}', '@HOME@/shop/docs/decisions/use-postgres.md', '8f60980af08316d8', '', 1798734008.1, 0, 'verified', '', '', '{}', '{}', 0.0, 1, '["example.com/acme/shop"]', 1798734008.1, 1, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (6, '21d796b5a7', 'builtin', 'default', 'example.org/other/clinic', '@HOME@/clinic', 'plan-eng-review', 'Rate limits', 'eng-reviews/rate-limits', 'eng-reviews/rate-limits-clinic', 'Eng Review: Rate limits', '{"tags": ["eng-review", "rate-limits"], "people": ["Ren\u00e9e Example"], "orgs": [], "related": []}', '@HOME@/clinic/docs/plans/rate-limits.md', '0e724ce34d47e879', 'e65180460eab0cf2e057e41b63da5c785893c870', 1798734008.781, 4, 'verified', '', '', '{}', '{}', 0.0, 1, '["example.org/other/clinic"]', 1798734008.781, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (7, 'e10e9d30dc', 'builtin', 'default', 'local/scratch-@SCRATCH_HASH@', '@HOME@/scratch', 'office-hours', 'Offline mode', 'office-hours/offline-mode', 'office-hours/offline-mode', 'Office Hours: Offline mode', '{"tags": ["design-doc", "offline-mode"], "people": [], "orgs": [], "related": []}', '', 'c8ddb682d9562e93', 'df3ad5ce2d949ca313cafdaec5413ab7afad7733', 1798734009.144, 5, 'verified', '', '', '{}', '{}', 0.0, 1, '["local/scratch-@SCRATCH_HASH@"]', 1798734009.144, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (8, '5fe68bacf9', 'builtin', 'default', 'local/notes-@NOTES_HASH@', '@HOME@/notes', '', 'monday', 'journal/monday', 'journal/monday', 'Monday', '{}', '@HOME@/notes/journal/monday.md', '9c93b0ab49fe7571', '', 1798734009.388, 0, 'verified', '', '', '{}', '{}', 0.0, 1, '["local/notes-@NOTES_HASH@"]', 1798734009.388, 1, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (9, '2ca67ee209', 'builtin', 'default', 'local/notes-@NOTES_HASH@', '@HOME@/notes', '', 'queues', 'reading/queues', 'reading/queues', 'Queues', '{}', '@HOME@/notes/reading/queues.md', 'fef2171ab44b484a', '', 1798734009.389, 0, 'verified', '', '', '{}', '{}', 0.0, 1, '["local/notes-@NOTES_HASH@"]', 1798734009.389, 1, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (10, '265ea6e337', 'http @BRAIN_URL@ @BRAIN_HASH@', '', 'example.com/acme/shop', '@HOME@/shop', 'plan-eng-review', 'Webhooks', 'eng-reviews/webhooks', 'eng-reviews/webhooks', 'Eng Review: Webhooks', '{"tags": ["eng-review", "webhooks"], "people": [], "orgs": [], "related": []}', '@HOME@/shop/docs/plans/webhooks.md', 'dd445726e7ef3c5b', 'ae83d190464f3284e3310ee516884191adafcd64', 1798734009.753, 1, 'held', 'trust', 'Others may read the brain at @BRAIN_URL@. If it is the user''s alone, `gstack config set brain_trust_policy@@BRAIN_HASH@ personal` stops these holds.', '{"trust": "yes"}', '{}', 0.0, 0, '["example.com/acme/shop"]', 1798734009.753, 0, '');
INSERT INTO entries (rowid, id, brain, source, project, folder, skill, feature, wanted, slug, title, options, file, digest, head, saved_at, run, status, reason, detail, shown, approved, not_before, placed, aliases, written_at, imported, named_source) VALUES (11, 'd904843c1e', 'http @BRAIN_URL@ @BRAIN_HASH@', '', 'example.com/acme/shop', '@HOME@/shop', 'plan-eng-review', 'Invoices', 'eng-reviews/invoices', 'eng-reviews/invoices', 'Eng Review: Invoices', '{"tags": ["eng-review", "invoices"], "people": [], "orgs": [], "related": []}', '@HOME@/shop/docs/plans/invoices.md', 'cc5ec5a2fec0a1cf', 'ae83d190464f3284e3310ee516884191adafcd64', 1798734010.147, 1, 'deferred', 'unavailable', 'gbrain at @BRAIN_HOST@ cannot be reached: [Errno 111] Connection refused.', '{}', '{}', 1.79873401020557618142e+09, 0, '["example.com/acme/shop"]', 1798734010.147, 0, '');
CREATE TABLE texts (entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE, text TEXT NOT NULL);
INSERT INTO texts (rowid, entry, text) VALUES (1, 'e05a5c75b3', '# Rate limits

Allow 60 requests a minute from each address.
');
INSERT INTO texts (rowid, entry, text) VALUES (2, '47b5f6eee3', '# Rate limits

Renée Example at Acme Freight wants no surprises.

## Decision

Keep one token bucket for each API key.
');
INSERT INTO texts (rowid, entry, text) VALUES (3, '5533d4f2c7', '---
tags: [billing]
owner: finance
---

# Pricing

Offer a flat tier of €40 a month.
');
INSERT INTO texts (rowid, entry, text) VALUES (4, '236be000d6', '---
visibility: private
---

# Salaries

Raise the bands in spring.
');
INSERT INTO texts (rowid, entry, text) VALUES (5, '733fdcc7e0', '# Use Postgres

Orders live in one Postgres database.
');
INSERT INTO texts (rowid, entry, text) VALUES (6, '21d796b5a7', '# Rate limits

Renée Example asks us to throttle appointment reminders to one call a day.
');
INSERT INTO texts (rowid, entry, text) VALUES (7, 'e10e9d30dc', '# Offline mode

Queue edits on the device until it reconnects.
');
INSERT INTO texts (rowid, entry, text) VALUES (8, '5fe68bacf9', '# Monday

Slept badly before the launch.
');
INSERT INTO texts (rowid, entry, text) VALUES (9, '2ca67ee209', '# Queues

A bounded queue pushes back on its producers.
');
INSERT INTO texts (rowid, entry, text) VALUES (10, '265ea6e337', '# Webhooks

Retry each delivery five times.
');
INSERT INTO texts (rowid, entry, text) VALUES (11, 'd904843c1e', '# Invoices

Number invoices without gaps.
');
CREATE INDEX entries_by_wanted ON entries (wanted);
CREATE INDEX entries_by_slug ON entries (slug);
CREATE INDEX entries_by_status ON entries (status);
CREATE INDEX entries_by_digest ON entries (digest);
CREATE INDEX entries_by_time ON entries (saved_at);
CREATE TABLE pages (
            id INTEGER PRIMARY KEY, brain TEXT NOT NULL, source TEXT NOT NULL, slug TEXT NOT NULL,
            project TEXT NOT NULL, private INTEGER NOT NULL, updated_at REAL NOT NULL, fingerprint TEXT NOT NULL,
            title TEXT NOT NULL, tags TEXT NOT NULL, header TEXT NOT NULL, body TEXT NOT NULL,
            UNIQUE (slug, brain, source));
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (1, 'builtin', 'default', 'eng-reviews/rate-limits', 'example.com/acme/shop', 0, 1.79873400691885328289e+09, '', 'Eng Review: Rate limits', '["eng-review", "rate-limits", "api"]', '{"type": "concept", "gstack": {"format": "1", "project": "example.com/acme/shop", "skill": "plan-eng-review", "feature": "Rate limits", "saved_at": "2026-12-31T16:20:06.900000Z", "commit": "ae83d190464f3284e3310ee516884191adafcd64", "entry": "47b5f6eee3", "digest": "9403098d8a3aebd6"}}', '# Rate limits

Renée Example at Acme Freight wants no surprises.

## Decision

Keep one token bucket for each API key.

Related: [[entities/renee-example]], [[entities/acme-freight]]');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (2, 'builtin', 'default', 'entities/renee-example', 'example.com/acme/shop', 0, 1.79873400691294550897e+09, '', 'Renée Example', '["entity", "person"]', '{"type": "person", "gstack": {"format": "1", "project": "example.com/acme/shop", "feature": "Ren\u00e9e Example", "digest": "91c5f4c85b4a621c"}}', '# Renée Example

Named in a plan.');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (3, 'builtin', 'default', 'entities/acme-freight', 'example.com/acme/shop', 0, 1.79873400691730356217e+09, '', 'Acme Freight', '["entity", "organization"]', '{"type": "company", "gstack": {"format": "1", "project": "example.com/acme/shop", "feature": "Acme Freight", "digest": "877d6558c0b1b16f"}}', '# Acme Freight

Named in a plan.');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (4, 'builtin', 'default', 'ceo-plans/pricing', 'example.com/acme/shop', 0, 1.79873400737307214737e+09, '', 'CEO Plan: Pricing', '["ceo-plan", "pricing", "billing"]', '{"type": "concept", "plan_frontmatter": {"owner": "finance"}, "gstack": {"format": "1", "project": "example.com/acme/shop", "skill": "plan-ceo-review", "feature": "Pricing", "saved_at": "2026-12-31T16:20:07.363000Z", "commit": "ae83d190464f3284e3310ee516884191adafcd64", "entry": "5533d4f2c7", "digest": "a51d99ed65cafe47"}}', '# Pricing

Offer a flat tier of €40 a month.

Related: [[eng-reviews/rate-limits]]');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (5, 'builtin', 'default', 'ceo-plans/salaries', 'example.com/acme/shop', 1, 1.798734007755420208e+09, '', 'CEO Plan: Salaries', '["ceo-plan", "salaries"]', '{"type": "concept", "visibility": "private", "gstack": {"format": "1", "project": "example.com/acme/shop", "skill": "plan-ceo-review", "feature": "Salaries", "saved_at": "2026-12-31T16:20:07.746000Z", "commit": "ae83d190464f3284e3310ee516884191adafcd64", "entry": "236be000d6", "digest": "29a6a8d0d08184e3"}}', '# Salaries

Raise the bands in spring.');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (6, 'builtin', 'default', 'decisions/use-postgres', 'example.com/acme/shop', 0, 1.79873400810809850689e+09, '', 'Use Postgres', '[]', '{"type": "concept", "gstack": {"format": "1", "project": "example.com/acme/shop", "feature": "use-postgres", "saved_at": "2026-12-31T16:20:08.100000Z", "entry": "733fdcc7e0", "digest": "605351fd68496af7"}}', '# Use Postgres

Orders live in one Postgres database.');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (7, 'builtin', 'default', 'eng-reviews/rate-limits-clinic', 'example.org/other/clinic', 0, 1.79873400878817987441e+09, '', 'Eng Review: Rate limits', '["eng-review", "rate-limits"]', '{"type": "concept", "gstack": {"format": "1", "project": "example.org/other/clinic", "skill": "plan-eng-review", "feature": "Rate limits", "saved_at": "2026-12-31T16:20:08.781000Z", "commit": "e65180460eab0cf2e057e41b63da5c785893c870", "entry": "21d796b5a7", "digest": "1a323ac6d15bd201"}}', '# Rate limits

Renée Example asks us to throttle appointment reminders to one call a day.

Related: [[entities/renee-example]]');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (8, 'builtin', 'default', 'office-hours/offline-mode', 'local/scratch-@SCRATCH_HASH@', 0, 1.79873400914997076983e+09, '', 'Office Hours: Offline mode', '["design-doc", "offline-mode"]', '{"type": "concept", "gstack": {"format": "1", "project": "local/scratch-@SCRATCH_HASH@", "skill": "office-hours", "feature": "Offline mode", "saved_at": "2026-12-31T16:20:09.144000Z", "commit": "df3ad5ce2d949ca313cafdaec5413ab7afad7733", "entry": "e10e9d30dc", "digest": "c6a33f81e0ed6f83"}}', '# Offline mode

Queue edits on the device until it reconnects.');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (9, 'builtin', 'default', 'journal/monday', 'local/notes-@NOTES_HASH@', 0, 1.79873400939593839644e+09, '', 'Monday', '[]', '{"type": "concept", "gstack": {"format": "1", "project": "local/notes-@NOTES_HASH@", "feature": "monday", "saved_at": "2026-12-31T16:20:09.388000Z", "entry": "5fe68bacf9", "digest": "5864c064303d98be"}}', '# Monday

Slept badly before the launch.');
INSERT INTO pages (id, brain, source, slug, project, private, updated_at, fingerprint, title, tags, header, body) VALUES (10, 'builtin', 'default', 'reading/queues', 'local/notes-@NOTES_HASH@', 0, 1.79873400939791440967e+09, '', 'Queues', '[]', '{"type": "concept", "gstack": {"format": "1", "project": "local/notes-@NOTES_HASH@", "feature": "queues", "saved_at": "2026-12-31T16:20:09.389000Z", "entry": "2ca67ee209", "digest": "2ead837a6e5c04d4"}}', '# Queues

A bounded queue pushes back on its producers.');
CREATE TABLE names (
            name TEXT NOT NULL, page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, PRIMARY KEY (page, name));
INSERT INTO names (rowid, name, page) VALUES (2, 'renée example', 2);
INSERT INTO names (rowid, name, page) VALUES (3, 'acme freight', 3);
INSERT INTO names (rowid, name, page) VALUES (4, 'eng review rate limits', 1);
INSERT INTO names (rowid, name, page) VALUES (5, 'ceo plan pricing', 4);
INSERT INTO names (rowid, name, page) VALUES (6, 'ceo plan salaries', 5);
INSERT INTO names (rowid, name, page) VALUES (7, 'use postgres', 6);
INSERT INTO names (rowid, name, page) VALUES (8, 'eng review rate limits', 7);
INSERT INTO names (rowid, name, page) VALUES (9, 'office hours offline mode', 8);
INSERT INTO names (rowid, name, page) VALUES (10, 'monday', 9);
INSERT INTO names (rowid, name, page) VALUES (11, 'queues', 10);
CREATE INDEX names_by_name ON names (name);
CREATE TABLE links (
            page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
            target INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, PRIMARY KEY (page, target));
INSERT INTO links (rowid, page, target) VALUES (1, 1, 2);
INSERT INTO links (rowid, page, target) VALUES (2, 1, 3);
INSERT INTO links (rowid, page, target) VALUES (3, 4, 1);
INSERT INTO links (rowid, page, target) VALUES (4, 7, 2);
CREATE INDEX links_by_target ON links (target);
CREATE TABLE timeline (
            page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, date TEXT NOT NULL, summary TEXT NOT NULL,
            PRIMARY KEY (page, summary));
INSERT INTO timeline (rowid, page, date, summary) VALUES (1, 2, '2026-12-31', 'Named in [[eng-reviews/rate-limits]]');
INSERT INTO timeline (rowid, page, date, summary) VALUES (2, 3, '2026-12-31', 'Named in [[eng-reviews/rate-limits]]');
INSERT INTO timeline (rowid, page, date, summary) VALUES (3, 2, '2026-12-31', 'Named in [[eng-reviews/rate-limits-clinic]]');
CREATE TABLE runs (
            id INTEGER PRIMARY KEY, project TEXT NOT NULL, worktree TEXT NOT NULL, skill TEXT NOT NULL,
            loaded INTEGER NOT NULL, started_at REAL NOT NULL, active_at REAL NOT NULL);
INSERT INTO runs (id, project, worktree, skill, loaded, started_at, active_at) VALUES (1, 'example.com/acme/shop', '@HOME@/shop', 'plan-eng-review', 1, 1.7987340060882270336e+09, 1.79873401014671564107e+09);
INSERT INTO runs (id, project, worktree, skill, loaded, started_at, active_at) VALUES (2, 'example.com/acme/shop', '@HOME@/shop', 'plan-ceo-review', 0, 1.79873400736208367348e+09, 1.7987340073620843887e+09);
INSERT INTO runs (id, project, worktree, skill, loaded, started_at, active_at) VALUES (3, 'example.com/acme/shop', '@HOME@/shop', 'plan-ceo-review', 0, 1.79873400774530196192e+09, 1.79873400774530220035e+09);
INSERT INTO runs (id, project, worktree, skill, loaded, started_at, active_at) VALUES (4, 'example.org/other/clinic', '@HOME@/clinic', 'plan-eng-review', 0, 1.79873400878100919717e+09, 1.79873400878100967404e+09);
INSERT INTO runs (id, project, worktree, skill, loaded, started_at, active_at) VALUES (5, 'local/scratch-@SCRATCH_HASH@', '@HOME@/scratch', 'office-hours', 0, 1.79873400914412236214e+09, 1.79873400914412283901e+09);
CREATE INDEX runs_by_worktree ON runs (worktree, active_at);
CREATE TABLE events (run INTEGER NOT NULL REFERENCES runs, kind TEXT NOT NULL, subject TEXT NOT NULL);
INSERT INTO events (rowid, run, kind, subject) VALUES (1, 1, 'saved', 'eng-reviews/rate-limits');
INSERT INTO events (rowid, run, kind, subject) VALUES (2, 1, 'stub', 'entities/renee-example');
INSERT INTO events (rowid, run, kind, subject) VALUES (3, 1, 'stub', 'entities/acme-freight');
INSERT INTO events (rowid, run, kind, subject) VALUES (4, 1, 'saved', 'eng-reviews/rate-limits');
INSERT INTO events (rowid, run, kind, subject) VALUES (5, 2, 'saved', 'ceo-plans/pricing');
INSERT INTO events (rowid, run, kind, subject) VALUES (6, 3, 'saved', 'ceo-plans/salaries');
INSERT INTO events (rowid, run, kind, subject) VALUES (7, 4, 'saved', 'eng-reviews/rate-limits-clinic');
INSERT INTO events (rowid, run, kind, subject) VALUES (8, 5, 'saved', 'office-hours/offline-mode');
CREATE INDEX events_by_run ON events (run);
CREATE TABLE projects (
            folder TEXT NOT NULL, name TEXT NOT NULL, root_commit TEXT NOT NULL, PRIMARY KEY (folder, name));
INSERT INTO projects (rowid, folder, name, root_commit) VALUES (1, '@HOME@/shop', 'example.com/acme/shop', 'ae83d190464f3284e3310ee516884191adafcd64');
INSERT INTO projects (rowid, folder, name, root_commit) VALUES (2, '@HOME@/clinic', 'example.org/other/clinic', 'e65180460eab0cf2e057e41b63da5c785893c870');
INSERT INTO projects (rowid, folder, name, root_commit) VALUES (3, '@HOME@/scratch', 'local/scratch-@SCRATCH_HASH@', 'df3ad5ce2d949ca313cafdaec5413ab7afad7733');
INSERT INTO projects (rowid, folder, name, root_commit) VALUES (4, '@HOME@/notes', 'local/notes-@NOTES_HASH@', '');
CREATE TABLE bets (
            id TEXT PRIMARY KEY, project TEXT NOT NULL, folder TEXT NOT NULL, skill TEXT NOT NULL,
            feature TEXT NOT NULL, claim TEXT NOT NULL, weight REAL NOT NULL, due TEXT NOT NULL,
            made_at REAL NOT NULL, outcome TEXT NOT NULL, brain TEXT NOT NULL, source TEXT NOT NULL,
            copy TEXT NOT NULL, waiting INTEGER NOT NULL);
INSERT INTO bets (rowid, id, project, folder, skill, feature, claim, weight, due, made_at, outcome, brain, source, copy, waiting) VALUES (1, '28392206', 'example.com/acme/shop', '@HOME@/shop', 'plan-eng-review', 'Rate limits', 'Under 1% of keys hit the limit', 0.7, '2027-03-01', 1.79873400828598022462e+09, '', '', '', '', 0);
INSERT INTO bets (rowid, id, project, folder, skill, feature, claim, weight, due, made_at, outcome, brain, source, copy, waiting) VALUES (2, '523dc423', 'example.com/acme/shop', '@HOME@/shop', 'plan-ceo-review', 'Pricing', 'Ten customers take the flat tier', 0.8, '2027-02-01', 1.79873400841623520851e+09, 'correct', '', '', '', 0);
INSERT INTO bets (rowid, id, project, folder, skill, feature, claim, weight, due, made_at, outcome, brain, source, copy, waiting) VALUES (3, '402c3801', 'example.org/other/clinic', '@HOME@/clinic', 'plan-eng-review', '', 'Missed appointments halve', 0.7, '2027-04-01', 1.79873400890376806257e+09, '', '', '', '', 0);
CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE VIRTUAL TABLE words USING fts5(
    title, labels, body, tokenize="porter unicode61 remove_diacritics 0 categories 'L* N* M*'");
INSERT INTO words (rowid, title, labels, body) VALUES (1, 'Eng Review: Rate limits', 'eng-reviews/rate-limits eng-review rate-limits api', '# rate limits

renee example at acme freight wants no surprises.

## decision

keep one token bucket for each api key.

related: [[entities/renee-example]], [[entities/acme-freight]]');
INSERT INTO words (rowid, title, labels, body) VALUES (2, 'renee example', 'entities/renee-example entity person', '# renee example

named in a plan.');
INSERT INTO words (rowid, title, labels, body) VALUES (3, 'Acme Freight', 'entities/acme-freight entity organization', '# Acme Freight

Named in a plan.');
INSERT INTO words (rowid, title, labels, body) VALUES (4, 'CEO Plan: Pricing', 'ceo-plans/pricing ceo-plan pricing billing', '# pricing

offer a flat tier of €40 a month.

related: [[eng-reviews/rate-limits]]');
INSERT INTO words (rowid, title, labels, body) VALUES (5, 'CEO Plan: Salaries', 'ceo-plans/salaries ceo-plan salaries', '# Salaries

Raise the bands in spring.');
INSERT INTO words (rowid, title, labels, body) VALUES (6, 'Use Postgres', 'decisions/use-postgres', '# Use Postgres

Orders live in one Postgres database.');
INSERT INTO words (rowid, title, labels, body) VALUES (7, 'Eng Review: Rate limits', 'eng-reviews/rate-limits-clinic eng-review rate-limits', '# rate limits

renee example asks us to throttle appointment reminders to one call a day.

related: [[entities/renee-example]]');
INSERT INTO words (rowid, title, labels, body) VALUES (8, 'Office Hours: Offline mode', 'office-hours/offline-mode design-doc offline-mode', '# Offline mode

Queue edits on the device until it reconnects.');
INSERT INTO words (rowid, title, labels, body) VALUES (9, 'Monday', 'journal/monday', '# Monday

Slept badly before the launch.');
INSERT INTO words (rowid, title, labels, body) VALUES (10, 'Queues', 'reading/queues', '# Queues

A bounded queue pushes back on its producers.');
PRAGMA user_version = 1;
COMMIT;

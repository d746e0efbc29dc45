# By upstream: what a release asks of people who fork its skills, apart from the text of the skills.
gbrain:
  - version: "0.12.0"
    title: Fill the link graph
    text: >-
      From here on, writing a page creates its links. Pages that you already have get their links and
      timeline entries from a backfill.
    commands: [gbrain upgrade, gbrain post-upgrade]
  - version: "0.12.0"
    title: Check auto_links
    text: >-
      Have your agent write a test page that links to one person's page. The reply's auto_links should
      count 1 created, 0 removed and 0 errors. Your own phases can then drop `gbrain link` after put_page,
      but a dated event still takes `gbrain timeline-add`. `gbrain config set auto_link false` turns it off.
  - version: "0.12.0"
    title: Check graph-query
    text: Ask for the neighbours of a page that has many. You should get typed edges.
    commands: [gbrain graph-query <slug> --depth 2]
  - version: "0.12.2"
    title: Repair stored pages
    text: >-
      After the upgrade the dry run should find totalRepaired to be 0. The full sync restores pages that
      were cut short at a `---` line.
    commands: [gbrain upgrade, gbrain repair-jsonb --dry-run --json, gbrain sync --full]
  - version: "0.12.2"
    title: Write the timeline sentinel
    text: >-
      A lone `---` is now only a rule. Have your skills start a timeline with `<!-- timeline -->`. gbrain
      falls back on `--- timeline ---`, then on a `---` just above `## Timeline` or `## History`.
  - version: "0.12.2"
    title: Widen filters on type=concept
    text: They no longer match pages of the new types analysis, guide, hardware, architecture and writing.
  - version: "0.13.0"
    title: Reconnect, and expect new link types
    text: >-
      Frontmatter fields now become links. Anything that held a database connection through the upgrade
      must open a new one. Old attendee and mention rows stay beside attended and mentions, so ask for both.
    commands: [gbrain upgrade]
  - version: "0.13.0"
    title: Handle unresolved names (optional)
    text: >-
      Names in frontmatter that have no page come back in auto_links.unresolved. meeting-ingestion, enrich
      and idea-ingest can act on them. Once those pages exist, extract the links again.
    commands: [gbrain extract links --source db --include-frontmatter]
  - version: "0.14.0"
    title: Move scripts to shell jobs (optional)
    text: >-
      Cron entries that need no model can run as shell jobs; leave the others on the gateway. PGLite has no
      worker, so submit with --follow there. Never let a program rewrite the crontab: a person approves each
      entry from its diff.
    commands:
      - GBRAIN_ALLOW_SHELL_JOBS=1 gbrain jobs work
      - gbrain jobs submit shell --params <json>
      - gbrain jobs get <id>
  - version: "0.16.0"
    title: Run durable subagents (optional)
    text: >-
      Give the worker ANTHROPIC_API_KEY, and point GBRAIN_PLUGIN_PATH at a folder with gbrain.plugin.json
      and subagents/*.md. Their allowed_tools can name only tools of the brain's registry.
    commands: [gbrain agent run <prompt>]
  - version: "0.16.0"
    title: Keep to the subagent namespace
    text: >-
      A subagent's put_page can write only below wiki/agents/<subagent_id>/, and should never be given
      more. Writes through the command line or MCP are not restricted.
  - version: "0.22.4"
    title: Use gbrain's frontmatter checks
    text: >-
      Retire your own validators and any mention of lib/brain-writer.mjs, and watch frontmatter_integrity in
      doctor. `gbrain frontmatter install-hook` adds a commit hook if you want one. The --fix commands
      queued in ~/.gbrain/migrations/pending-host-work.jsonl need the user's consent.
    commands: [gbrain frontmatter validate <path> --json, gbrain doctor --json]
  - version: "0.36.5.0"
    title: Keep secrets out of shell jobs
    text: >-
      A job's env values are stored as plain text. Set each secret on the worker and list its name under
      inherit instead. Act on doctor's home_dir_in_worktree warning if you get it.
    commands: [gbrain config set <key> <value>]

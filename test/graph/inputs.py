"""Things to import or save."""

SKILL = """\
---
# Kept by the platform team
description: Reviews a café's change
tags: [a,   b]
version: 1.10
---
## Read
Read it all.
## Decide
Ask the user, then git push.
"""

WORKFLOW = """\
id: Release Train
on: push
steps:
  - {id: ship, command: "npm publish --tag ${{ inputs.tag }}", dependsOn: [Unit Tests, lint, lint], retry: 3}
  - id: Unit Tests
    command: |
      echo "it's: #1" > out/report.xml
      exit 3
    effect: read
    env: {TOKEN: hunter2}
  - {id: lint, command: "no", description: Check the style}
  - {id: 构建, command: make}
  - {id: failed, command: make}
"""

PLAN_WITH_A_SECRET = "# Keys\n\nUse ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8" + " to push.\n"

FILES = {
    "Code Review/SKILL.md": SKILL,
    "Code Review/references/style.md": "Be brief.\n",
    "flow.yaml": WORKFLOW,
    "tools/build.sh": '. "$(dirname "$0")/lib/common.sh"\necho "$GREETING"\n',
    "tools/lib/common.sh": "GREETING=hello\n",
    "tools/it's.sh": '#!/usr/bin/env bash\nwords=(a b)\necho "${words[1]} $PWD"\n',
    "tools/check.py": "import os, helper\nfrom pkg import part\n",
    "tools/helper.py": "",
    "tools/pkg/__init__.py": "",
    "tools/pkg/part.py": "from . import deep\n",
    "tools/pkg/deep.py": "",
    "tools/unused.py": "",
}

IMPORTS = {
    "skill": ["Code Review/SKILL.md"],
    "scripts": ["tools/build.sh", "tools/it's.sh", "tools/check.py"],
    "workflow": ["flow.yaml"],
}

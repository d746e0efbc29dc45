# Kinds of page that the TypeScript gstack's other skills write. `gstack save --skill` accepts them.
investigate: {prefix: investigations, title: Investigation, tag: investigation}
retro: {prefix: retros, title: Retro, tag: retro}
ship: {prefix: releases, title: Release, tag: release}
cso: {prefix: security-audits, title: Security Audit, tag: security-audit}
design-consultation: {prefix: design-systems, title: Design System, tag: design-system}

"""gbrain as a brain for gstack.

`locate` finds which gbrain a folder leads to. `backend` and `writing` do the work of a brain through a `transport`,
which is either `local` (the `gbrain` program) or `remote` (a URL). `replies`, `shapes` and `receipts` read the answers.
"""

brain: builtin
brain_url: @BRAIN_URL@
brain_trust_policy@@BRAIN_HASH@: shared

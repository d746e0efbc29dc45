"""Setting a text against what was decided. A card is one decision: a whole ADR, or one section of a design."""

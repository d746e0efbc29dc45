"""Agent Graph Providers: reading, validating, importing, migrating and exporting them."""

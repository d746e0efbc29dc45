"""Taking a text to its brain: guards, placement, the order of deliveries, and the readback."""

"""gbrain: one backend over thin transports."""

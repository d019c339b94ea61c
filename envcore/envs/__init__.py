"""Our own environments. The rest of `envcore` reaches them only through the registry."""

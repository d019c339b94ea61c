"""Any OpenEnv server, as an environment."""

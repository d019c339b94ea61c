"""The Model Context Protocol, and OpenEnv's dialect of it, over HTTP, WebSocket and stdio."""

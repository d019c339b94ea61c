"""An OpenEnv client for a Playthrough server. It needs only `pip install openenv`."""

from typing import Any

from openenv.core.generic_client import GenericEnvClient


class PlaythroughEnv(GenericEnvClient):  # type: ignore[misc]
    """Plays one of the server's environments, such as email, calendar or office."""

    def __init__(self, base_url: str, env: str = "email", **options: Any) -> None:
        super().__init__(base_url=f"{base_url.rstrip('/')}/envs/{env}", **options)

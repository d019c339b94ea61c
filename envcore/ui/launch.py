"""Running app.py as `streamlit run` does."""

from streamlit.web import cli

from envcore.core.paths import APP_ROOT


def launch(host: str, port: int) -> None:
    # Without a browser address, Streamlit asks a service on the internet for this machine's.
    shown = "localhost" if host in ("0.0.0.0", "::") else host
    options = {"server.address": host, "server.port": port, "browser.serverAddress": shown}
    flags = [f"--{name}={value}" for name, value in options.items()]
    cli.main(["run", str(APP_ROOT / "app.py"), *flags], prog_name="playthrough")

"""JupyterHub for a class on one Linux server with systemd. docs/class.md has the steps."""

import sys
from pathlib import Path
from typing import Any

from jupyterhub.proxy import ConfigurableHTTPProxy

c = get_config()  # noqa: F821 (the hub provides it)

BIN = Path(sys.executable).parent
IDLE_SECONDS = 1800
# Students can read every file here, so put in what `pagewalk handout` writes, and no solutions.
LESSONS = Path("/srv/pagewalk/Homework")
LESSONS.mkdir(parents=True, exist_ok=True)

# The hub listens on loopback. Put your HTTPS proxy before it, or give it a certificate here.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
# With a wildcard name and certificate, each student's pages get an origin of their own.
# c.JupyterHub.subdomain_host = "https://pagewalk.example.edu"

# Members of this Unix group log in with their passwords. Any other authenticator works too, if
# each name that it admits has an account.
c.Authenticator.allowed_groups = {"pagewalk"}

# A gdb prompt is a shell, so each student's server runs under their account, within limits.
c.JupyterHub.spawner_class = "systemd"
c.Spawner.mem_limit = "1G"
c.Spawner.cpu_limit = 1.0
c.SystemdSpawner.isolate_tmp = True
c.SystemdSpawner.isolate_devices = True
c.SystemdSpawner.unit_extra_properties = {
    "OOMPolicy": "continue",  # A machine that is too large ends alone.
    "TasksMax": "512",
    "UMask": "0077",
}
c.Spawner.cmd = [str(BIN / "jupyterhub-singleuser")]
c.Spawner.disable_user_config = True
c.Spawner.default_url = "/pagewalk/"
c.Spawner.http_timeout = 120
c.JupyterHub.implicit_spawn_seconds = 1  # Reloading the page starts a stopped server.
# The login is the student's id, and their progress lies in their home folder.
c.Spawner.environment = {
    "JUPYTERHUB_ACTIVITY_INTERVAL": str(IDLE_SECONDS // 6),
    "PAGEWALK_HUB_OPTIONS": "--max-machines 4 --idle-seconds 300",
    "PAGEWALK_SCENARIOS": str(LESSONS),
}


class QuietProxy(ConfigurableHTTPProxy):
    """The proxy counts an open tab's pings as activity. Only the servers' own reports should."""

    async def get_all_routes(self, *args: Any, **kwargs: Any) -> Any:
        routes = await super().get_all_routes(*args, **kwargs)
        for route in routes.values():
            route["data"].pop("last_activity", None)
        return routes


c.JupyterHub.proxy_class = QuietProxy
c.JupyterHub.services = [
    {
        "name": "idle-culler",
        "command": [
            *(sys.executable, "-m", "jupyterhub_idle_culler"),
            *(f"--timeout={IDLE_SECONDS}", f"--cull-every={IDLE_SECONDS // 6}"),
        ],
    }
]
c.JupyterHub.load_roles = [
    {
        "name": "idle-culler",
        "services": ["idle-culler"],
        "scopes": ["list:users", "read:users:activity", "read:servers", "delete:servers"],
    }
]

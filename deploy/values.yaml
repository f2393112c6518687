# Zero to JupyterHub, for a class on Kubernetes. docs/class.md has the steps.
hub:
  config:
    # Nobody gets in until you name an authenticator here. The chart's own admits anyone, with any
    # password, and a gdb prompt is a shell.
    JupyterHub:
      authenticator_class: "null"
      # Reloading the page starts a stopped server.
      implicit_spawn_seconds: 1
  extraConfig:
    quiet-proxy: |
      from jupyterhub.proxy import ConfigurableHTTPProxy

      class QuietProxy(ConfigurableHTTPProxy):
          """The proxy counts an open tab's pings as activity. Only the servers' own reports should."""

          async def get_all_routes(self, *args, **kwargs):
              routes = await super().get_all_routes(*args, **kwargs)
              for route in routes.values():
                  route["data"].pop("last_activity", None)
              return routes

      c.JupyterHub.proxy_class = QuietProxy

singleuser:
  image:
    # Built with `docker build --target hub`.
    name: registry.example.edu/pagewalk-hub
    tag: "1"
  defaultUrl: /pagewalk/
  memory:
    guarantee: 300M
    limit: 1G
  cpu:
    guarantee: 0.05
    limit: 1
  extraEnv:
    PAGEWALK_HUB_OPTIONS: --max-machines 4 --idle-seconds 300
    PAGEWALK_SCENARIOS: /srv/pagewalk/Homework
  # The home folder holds the student's progress, and outlives the pod.
  storage:
    capacity: 1Gi
    homeMountPath: /home/jovyan
    # Students can read these files, so put in what `pagewalk handout` writes, and no solutions.
    extraVolumes:
      - name: lessons
        configMap: {name: pagewalk-lessons, optional: true}
    extraVolumeMounts:
      - {name: lessons, mountPath: /srv/pagewalk/Homework, readOnly: true}
  # pagewalk needs no network. The chart still lets a pod reach the hub and DNS.
  networkPolicy:
    egressAllowRules:
      nonPrivateIPs: false

cull:
  enabled: true
  timeout: 1800
  every: 300

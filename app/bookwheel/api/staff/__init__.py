"""The staff console: a page that holds no data, and the routes behind it, for staff keys."""

from bookwheel.api.staff import experiments, routes, shell

ROUTERS = (shell.router, routes.router, experiments.router)

"""The staff console: a page that holds no data, and the routes behind it, for staff keys."""

from bookwheel.api.staff import experiments, report, routes, shell, titles

ROUTERS = (shell.router, routes.router, titles.router, report.router, experiments.router)

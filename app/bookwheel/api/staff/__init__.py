"""The staff console: a page that holds no data, and the routes behind it, for staff keys."""

from bookwheel.api.staff import curation, experiments, preview, shell, status

ROUTERS = (shell.router, status.router, preview.router, curation.router, experiments.router)

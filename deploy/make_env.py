"""Write new secrets to .env, beside docker-compose.yml. Needs nothing but Python."""

import os
import secrets
import sys
from pathlib import Path

TEMPLATE = """\
# Keep a copy of BOOKWHEEL_SECRET: without it a backup of the database is of no use.
BOOKWHEEL_SECRET={}
POSTGRES_PASSWORD={}
REDIS_PASSWORD={}

# The defaults. Any BOOKWHEEL_ setting may be added too.
#PROXY_ADDRESS=127.0.0.1
#PROXY_PORT=8000
#API_WORKERS=2
#TZ=UTC
#TRAIN_AT=03:00
#SYNC_MINUTES=3
#REDIS_MEMORY=256mb
#EXPORTS=./data/exports
"""


def make_env(project: Path) -> str:
    # Left to Docker, this folder would belong to root.
    (project / "data" / "exports").mkdir(parents=True, exist_ok=True)
    try:
        descriptor = os.open(project / ".env", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        return "Kept the existing .env: new secrets would not open the existing database."
    with os.fdopen(descriptor, "w") as file:
        file.write(TEMPLATE.format(*(secrets.token_hex(32) for _ in range(3))))
    return "Wrote .env. Keep a copy of it somewhere safe."


if __name__ == "__main__":
    try:
        sys.stderr.write(make_env(Path(__file__).resolve().parents[1]) + "\n")
    except OSError as error:
        sys.exit(f"Error: {error.strerror}: {error.filename}")

"""Real PostgreSQL and Redis servers on loopback, which tests may stop, freeze and restart."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import redis


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30, errors=()):
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except errors:
            pass
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true in {seconds} s")
        time.sleep(0.03)


def postgres_programs():
    """The folder that holds initdb. Debian keeps it off the PATH."""
    installed = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in installed if path), None)


class _Server:
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="bookwheel-test-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _launch(self, *command):
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            user=self.user,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def signal(self, number):
        """To the server and its children."""
        self.process.send_signal(number)
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        for child in found.stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(child), number)

    def freeze(self):
        self.signal(signal.SIGSTOP)

    def thaw(self):
        self.signal(signal.SIGCONT)

    def stop(self):
        if self.process.poll() is None:
            self.thaw()
            self.process.send_signal(self.stop_signal)
        self.process.wait(30)


class Postgres(_Server):
    stop_signal = signal.SIGQUIT  # no checkpoint: the next start recovers as after a crash

    def __init__(self, *options, wal_megabytes=16):
        super().__init__()
        self.options = options or ("fsync=off",)
        if os.geteuid() == 0:  # initdb refuses root
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        initdb = postgres_programs() / "initdb"
        options = ("-U", "bookwheel", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        assert (
            self._launch(initdb, "-D", "data", *options, f"--wal-segsize={wal_megabytes}").wait()
            == 0
        )

    def start(self, largest_file=None):
        """A write past `largest_file` bytes fails, as on a full disk."""
        options = ("listen_addresses=127.0.0.1", "unix_socket_directories=", *self.options)
        flags = [word for option in options for word in ("-c", option)]
        limit = ("prlimit", f"--fsize={largest_file}") if largest_file else ()
        self.process = self._launch(
            *limit, postgres_programs() / "postgres", "-D", "data", "-p", self.port, *flags
        )
        wait_until(lambda: self.execute("SELECT 1") or True, errors=psycopg.OperationalError)

    def url(self, name="postgres"):
        return f"postgresql://bookwheel@127.0.0.1:{self.port}/{name}"

    def emptied_database(self):
        """Always the same one, since making a database copies hundreds of files."""
        self.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = 'postgres' AND pid <> pg_backend_pid(); "
            "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        )
        return self.url()

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)


class PgBouncer(_Server):
    """In transaction mode, with fewer connections to Postgres than it has clients."""

    stop_signal = signal.SIGTERM
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")

    def __init__(self, postgres):
        super().__init__()
        self.user = postgres.user  # it refuses root too
        self.url = f"postgresql://bookwheel@127.0.0.1:{self.port}/postgres"
        self.folder.chmod(0o755)
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={postgres.port} user=bookwheel\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 5\n"
            "server_round_robin = 1\n"
        )

    def start(self):
        self.process = self._launch(self.program, "pgbouncer.ini")
        wait_until(lambda: not psycopg.connect(self.url).close(), errors=psycopg.OperationalError)


class MariaDb(_Server):
    stop_signal = signal.SIGKILL
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")

    def __init__(self, *options):
        super().__init__()
        self.options = options

    def start(self):
        """Without accounts, so it needs no installing."""
        if os.geteuid() == 0:
            self.user = "mysql"
            shutil.chown(self.folder, self.user)
        self.process = self._launch(
            *(self.program, "--no-defaults", f"--datadir={self.folder}", "--skip-grant-tables"),
            *("--skip-networking", f"--socket={self.folder}/socket", "--innodb-log-file-size=4M"),
            *("--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0"),
            *self.options,
        )
        wait_until((self.folder / "socket").exists)


class Redis(_Server):
    stop_signal = signal.SIGTERM

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        self.process = self._launch(
            "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""
        )
        wait_until(lambda: self.command("PING"), errors=redis.RedisError)

    def command(self, *words):
        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*words)

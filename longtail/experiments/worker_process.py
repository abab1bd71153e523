"""The server's handle on its training process."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from longtail.experiments.store import Store


class WorkerProcess:
    def __init__(self, store: Store, device: str) -> None:
        # The package need not be installed: `streamlit run app.py` finds it beside the script.
        package_home = str(Path(__file__).resolve().parents[2])
        search_path = os.pathsep.join(filter(None, (package_home, os.environ.get("PYTHONPATH"))))
        command = [sys.executable, "-P", "-m", "longtail.training.worker"]
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self._process = subprocess.Popen(
            [*command, str(store.root), str(store.spare), device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            env={**os.environ, "PYTHONPATH": search_path},
        )
        self.pid = self._process.pid
        if sys.platform != "win32":
            with suppress(OSError):  # pages should answer before training does
                os.setpriority(os.PRIO_PROCESS, self.pid, 10)

    def send(self, **message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # a dead worker shows itself in `events`
            self._process.stdin.write(json.dumps(message) + "\n")
            self._process.stdin.flush()

    def events(self) -> Iterator[dict[str, Any]]:
        """Events as they come. They end only if the process does."""
        assert self._process.stdout
        for line in self._process.stdout:
            if line.startswith('{"event"') and line.endswith("\n"):
                yield json.loads(line)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> str:
        """Release a process that has ended, and say why it did."""
        status = self._process.wait()
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip().splitlines()[-1:]
        for stream in (self._errors, self._process.stdin, self._process.stdout):
            with suppress(OSError):
                if stream:
                    stream.close()
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        return " ".join([f"The training process ended ({cause}).", *last_words])

"""A program in a tmux server of its own, to be typed into and read."""

import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE = 120  # Seconds. Nothing waits this long unless it fails
PRESS_AGAIN = 2  # Seconds
MARK = r"[>❯›]\s"  # Before what is typed or chosen


def wait_until(condition, describe):
    """Return the condition's value as soon as it is true."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.2)
    return value


class Terminal:
    def __init__(self, command):
        self._folder = tempfile.TemporaryDirectory()  # A socket's path must be short
        self._socket = Path(self._folder.name) / "tmux"
        self._tmux(
            "-f", "/dev/null", "new-session", "-d", "-x", "200", "-y", "60", f"{shlex.join(command)}; cat"
        )

    def close(self):
        self._tmux("kill-server")
        self._folder.cleanup()

    def screen(self):
        return self._tmux("capture-pane", "-p")

    def wait_for(self, pattern):
        return self.wait_until(lambda: self.shows(pattern), f"{pattern!r} on the screen")

    def wait_until(self, condition, what):
        return wait_until(condition, lambda: f"Waited in vain for {what}:\n{self.screen()}")

    def shows(self, pattern):
        return bool(re.search(pattern, self.screen()))

    def press_until(self, key, condition):
        """Press a key until it has had its effect. Hosts ignore keys for a moment after they open a dialog."""
        presses = []

        def has_worked():
            if presses and condition():
                return True
            if not presses or time.monotonic() > presses[-1] + PRESS_AGAIN:
                self._tmux("send-keys", key)
                presses.append(time.monotonic())
            return False

        self.wait_until(has_worked, f"the effect of {key}")

    def enter(self, text):
        """Type a line. Enter is pressed once the text shows, or a host takes it for a part of a paste."""
        self._tmux("set-buffer", text)
        self._tmux("paste-buffer", "-p")
        self.wait_for(rf"{MARK}{re.escape(text)}")
        self._tmux("send-keys", "Enter")

    def choose(self, label):
        """Move a menu's mark to the line that has this label, and press Enter."""
        self.wait_for(rf"\d\. {label}")
        marked = rf"{MARK}\d\. {label}"
        if not self.shows(marked):
            self.press_until("Down", lambda: self.shows(marked))
        self.press_until("Enter", lambda: not self.shows(marked))

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self._socket, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("gstack_planning-*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert (
        "gstack-config = gstack.cli:config_main" in next(tmp_path.glob("site/*/entry_points.txt")).read_text()
    )
    # -S leaves the editable install out; its dependencies come by path.
    env = os.environ | {"PYTHONPATH": f"{tmp_path / 'site'}{os.pathsep}{sysconfig.get_path('purelib')}"}

    def run(*arguments):
        done = subprocess.run([sys.executable, "-S", *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run("-c", "from gstack import paths; print(paths.shipped('skills'))").startswith(str(tmp_path))
    run("-m", "gstack", "setup", "--host", "claude", "--brain", "builtin")
    assert len(list(Path.home().glob(".claude/skills/*/SKILL.md"))) == 6
    assert list(Path.home().glob(".claude/skills/*/references/*.md"))
    run("-m", "gstack", "graph", "export", "provider")
    assert "FAIL" not in run("-m", "gstack", "eval", "--skill", "office-hours")
    assert (tmp_path / "site/gstack/api/doctor/live-server.txt").exists()

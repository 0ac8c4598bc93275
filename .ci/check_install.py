"""Installs the committed tree as a wheel and from a git URL, and runs each from a folder that could shadow it."""

import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
TOP_LEVEL = ("agents", "flows", "warehouse", "dashboard")


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, text=True, **options)


def check_contents(wheel):
    tracked = run("git", "ls-files", "src", *TOP_LEVEL, cwd=ROOT, capture_output=True).stdout.splitlines()
    files = [name for name in tracked if not (ROOT / name).is_symlink()]
    expected = {name.removeprefix("src/") if name.startswith("src/") else f"secondchair/{name}" for name in files}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == expected, f"the wheel and the tree differ in {sorted(packed ^ expected)}"


def check_demo(source, place):
    run("uv", "venv", "-q", "--python", sys.executable, place / "env")
    run("uv", "pip", "install", "-q", "--compile-bytecode", "--python", place / "env", source, cwd=place)
    for name in TOP_LEVEL:
        (place / name).mkdir()
        (place / name / "__init__.py").write_text(f"raise SystemExit('the user\\'s own {name}/ was imported')")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [place / "env/bin/secondchair", "demo", "--port", str(port)]
    with subprocess.Popen(command, cwd=place, stdout=subprocess.PIPE, text=True) as demo, sync_playwright() as tool:
        try:
            assert any("The dashboard is at" in line for line in demo.stdout), "the demo never reached its dashboard"
            quiet = ["--disable-background-networking", "--disable-component-update"]
            page = tool.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
            page.goto(f"http://127.0.0.1:{port}")
            expect(page.get_by_role("heading", name="of the queue is proved safe")).to_be_visible(timeout=60_000)
            expect(page.get_by_test_id("stVegaLiteChart").first).to_be_visible(timeout=60_000)
            expect(page.get_by_test_id("stException")).to_have_count(0)
        finally:
            demo.terminate()
    print(f"ok: the demo and the dashboard run from {place.name}")


def main(scratch):
    run("git", "clone", "-q", ROOT, scratch / "clone")
    run("uv", "build", "-q", "--out-dir", scratch / "dist", cwd=scratch / "clone")
    (wheel,) = (scratch / "dist").glob("*.whl")
    check_contents(wheel)
    for name, source in {"a-wheel": wheel, "a-git-url": f"git+{(scratch / 'clone').as_uri()}"}.items():
        (scratch / name).mkdir()
        check_demo(source, scratch / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

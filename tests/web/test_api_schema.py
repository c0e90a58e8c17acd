import subprocess
import sys

from benchmarks.serving import served


def test_schemathesis_finds_no_server_error(tunes, tmp_path):
    song = tunes.search("twinkle")[0].id
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.id" = "{song}"\n"query.id" = "{song}"\n'
    )
    options = "--seed 1 --max-examples 8 --phases fuzzing --checks not_a_server_error"
    with served(tunes) as client:
        address = str(client.base_url.join("/openapi.json"))
        command = [sys.executable, "-m", "schemathesis.cli", "run", address, *options.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 18" in done.stdout, done.stdout

"""How masking treats real diffs: python tests/bench/secrets.py BINARY REPOSITORY...

Each repository's latest commits are attached as they are, and then with made-up tokens planted in them.
"""

import json
import random
import socket
import string
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

COMMITS = 300
LETTERS = string.ascii_letters + string.digits
BASE64 = LETTERS + "+/"
# How each kind of secret is written, the letters of its random part, and that part's length.
SHAPES = [
    ("gh auth login --with ghp_{}", LETTERS, 36),
    ("'github_pat_11AB_{}'", LETTERS, 76),
    ("client = WebClient('xoxb-1234567890-{}')", LETTERS, 24),
    ("id: AKIA{}", string.ascii_uppercase + "234567", 16),
    ("aws_secret_access_key = {}", BASE64, 40),
    ("stripe('sk_live_{}')", LETTERS, 24),
    ("OPENAI=sk-proj-{}", LETTERS + "-_", 96),
    ('"sk-ant-api03-{}"', LETTERS + "-_", 93),
    ("?key=AIza{}&q=1", LETTERS + "-_", 35),
    ("//registry/:_authToken=npm_{}", LETTERS, 36),
    ("glpat-{}", LETTERS + "-_", 20),
    ("jwt = eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", LETTERS + "-_", 43),
    ("postgres://app:{}@db/shop", LETTERS, 12),
    ('"client_secret": "{}",', LETTERS, 32),
    ("API_KEY={} make", "0123456789abcdef", 32),
    ("-H 'Authorization: Bearer {}'", LETTERS, 40),
    ("-----BEGIN PRIVATE KEY-----\n+{}\n+-----END PRIVATE KEY-----", BASE64, 64),
]


def stored(address, token, text):
    """The text as a reviewer would get it, or None if it is refused."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path, body=None):
        url = f"http://{address}/v1/attachments{path}"
        return opener.open(urllib.request.Request(url, body, {"Authorization": f"Bearer {token}"})).read()

    try:
        return call("/" + json.loads(call("?name=commit.diff", text))["id"]).decode()
    except urllib.error.HTTPError as error:
        print("refused:", error.read().decode(), file=sys.stderr)
        return None


def measure(repository, store, dice):
    def git(*args):
        return subprocess.run(["git", "-C", repository, *args], capture_output=True, check=False)

    # A partial clone cannot show every commit.
    listed = git("rev-list", "--no-merges", f"-{COMMITS}", "HEAD").stdout.decode().split()
    commits = [shown.stdout for shown in (git("show", commit) for commit in listed) if shown.returncode == 0]
    refused = masked = leaked = 0
    for diff in commits:
        shown = store(diff)
        if shown is None:
            refused += 1
            continue
        masked += "[masked]" in shown
        print(*{line[:200] + "\n" for line in shown.splitlines() if "[masked]" in line}, end="", file=sys.stderr)
        lines = diff.split(b"\n")
        secrets = []
        for shape, letters, length in SHAPES:
            secrets.append("".join(dice.choices(letters, k=length)))
            lines.insert(dice.randrange(len(lines)), f"+{shape.format(secrets[-1])}".encode())
        shown = store(b"\n".join(lines))
        for secret in secrets:
            if secret[:10] in shown or secret[-10:] in shown:
                leaked += 1
                print("leaked:", secret, file=sys.stderr)
    planted = (len(commits) - refused) * len(SHAPES)
    print(f"{repository}: {len(commits)} commits, {refused} refused, {masked} with a mask; {leaked} of {planted} leaked")


def main(binary, repositories, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    env = {"YOURCALL_DATA_DIR": folder, "YOURCALL_LISTEN": address, "YOURCALL_LIMITS__REQUESTS_PER_SECOND": "10000"}
    with subprocess.Popen([binary, "serve"], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            next(line for line in server.stdout if b"listening" in line)
            token = Path(folder, "ask.token").read_text().strip()
            dice = random.Random(1)
            for repository in repositories:
                measure(repository, lambda text: stored(address, token, text), dice)
        finally:
            server.terminate()


with tempfile.TemporaryDirectory() as scratch:
    main(Path(sys.argv[1]).resolve(), sys.argv[2:], scratch)

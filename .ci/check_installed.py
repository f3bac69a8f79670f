"""Runs the installed `pbem`, and uses each kind of file that the wheel has to carry."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

EXPECTED = [
    ("/games/1", None, b"computer-made"),  # migrations and page templates
    ("/rules/vocare", None, b"Priest-Glover"),
    ("/rules/vocare?lang=ja", None, "ソルジャー".encode()),
    ("/tournaments?lang=ja", None, "大会".encode()),  # the catalogue
    ("/puzzles/evoq/1", None, b"Win in"),
    ("/static/site.css", None, b"font"),
    ("/static/board.js", None, b"live.js"),
    ("/rules/evoq/0.svg", None, b"<svg"),
    ("/games.atom", None, b"<feed"),
    ("/games/1.png", None, b"PNG"),
    ("/practice/ada", b"text=help", b"How to play by email"),  # SMTP, the worker and mail templates
    ("/practice/bo", b"text=What+are+the+rules+of+Vocare%3F", b"The rules of Vocare"),  # word lists
]

server = subprocess.Popen(
    [Path(sys.executable).with_name("pbem"), "serve", "--demo"],
    env={"PATH": os.environ["PATH"], "PORT": "0", "PBEM_SMTP_PORT": "0"},
    stdout=subprocess.PIPE,
    text=True,
)
watchdog = threading.Timer(120, server.kill)
watchdog.start()
try:
    site = next(match[1] for line in server.stdout if (match := re.search(r"Site: +(\S+)/", line)))
    for path, form, text in EXPECTED:
        with build_opener(ProxyHandler({})).open(site + path, form, timeout=30) as response:
            if text not in response.read():
                sys.exit(f"The installed pbem's {path} lacks {text!r}.")
finally:
    watchdog.cancel()
    server.terminate()
    server.wait()
print("The installed wheel works.")

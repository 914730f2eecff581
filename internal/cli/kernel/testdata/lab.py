"""Checks who may use coinbet lab, that it has the kernel, and that SIGINT stops it without a terminal."""

import glob
import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request

command = [sys.argv[1], "lab", "--no-browser", "--port=0"] + ["--allow-root"] * (os.geteuid() == 0)
lab = subprocess.Popen(command, stdin=subprocess.DEVNULL)
try:
    while not (files := glob.glob(os.environ["JUPYTER_RUNTIME_DIR"] + "/jpserver-*-open.html")):
        assert lab.poll() is None, "coinbet lab ended"
        time.sleep(0.1)
    with open(files[0].replace("-open.html", ".json")) as file:
        server = json.load(file)
    assert server["hostname"] == "localhost" and server["token"], server

    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    address = server["url"] + "api/kernelspecs"
    assert "coinbet" in json.load(direct.open(address + "?token=" + server["token"]))["kernelspecs"]
    try:
        direct.open(address)
        sys.exit("JupyterLab answered without its token")
    except urllib.error.HTTPError as refusal:
        assert refusal.code == 403
    lab.send_signal(signal.SIGINT)
    assert lab.wait(60) == 0
finally:
    lab.terminate()

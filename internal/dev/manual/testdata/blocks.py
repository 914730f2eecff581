"""Runs a page's Python blocks in one namespace. Each request and each answer is a line of JSON."""

import contextlib
import io
import json
import os
import sys
import traceback

LIBRARIES = {"numpy", "pandas", "sklearn", "torch"}

namespace = {"__name__": "__main__"}
for line in sys.stdin:
    request, printed, answer = json.loads(line), io.StringIO(), {}
    os.chdir(request["folder"])
    try:
        if sys.version_info < (3, 10):
            answer["missing"] = "coinbet, under Python 3.10 or later"
        else:
            with contextlib.redirect_stdout(printed):
                exec(request["code"], namespace)
    except Exception as error:
        answer["failure"] = traceback.format_exc()
        if isinstance(error, ModuleNotFoundError) and error.name in LIBRARIES:
            answer["missing"] = error.name
    print(json.dumps({**answer, "printed": printed.getvalue()}), flush=True)

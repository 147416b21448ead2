"""Jobs and a model server for the tests of the workers and the harness. Workers import this by its name."""

import json
import os
import signal
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from wiresight.tools.errors import WiresightError


def square(item):
    if item == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if item == "bad setting":
        raise WiresightError("The setting is wrong.")
    if item == "slow":
        time.sleep(0.3)
        return 0
    return item**2


def threads(_):
    import cv2
    from wiresight import weights

    return cv2.getNumThreads(), weights._session("meeting").get_session_options().intra_op_num_threads


@contextmanager
def vision_server(reply_to):
    """Gives its URL and its requests. Where `reply_to` gives None, it refuses."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            reply = reply_to(request["messages"][0]["content"][1]["text"])
            self.send_response(400 if reply is None else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()

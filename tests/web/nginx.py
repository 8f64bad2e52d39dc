"""A throwaway nginx on loopback, set up as docs/serve.md says."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.docs.pages import blocks
from tests.web.serving import until

_TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


def program():
    return shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")


@contextmanager
def proxy(folder, host, port, behind):
    """Serve https://host:port, with a self-signed certificate, from the address `behind`."""
    [server] = [block.content for block in blocks("docs/serve.md", "text", "nginx") if "proxy_pass" in block.content]
    for documented, own in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/label.example.org": str(folder),
        "label.example.org": host,
        "http://127.0.0.1:8000": behind,
    }.items():
        assert documented in server
        server = server.replace(documented, own)
    paths = "".join(f"{kind}_temp_path {kind};" for kind in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {paths} {server} }}"
    )
    certify = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={host} -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([program(), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(lambda: process.poll() is not None or _listening(port))
            assert process.poll() is None, "nginx did not start"
            yield
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

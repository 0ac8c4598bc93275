"""nginx on loopback, as a reverse proxy with TLS."""

import shutil
import socket
from contextlib import contextmanager

import trustme

from support.needs import need
from support.processes import running, until

PASSWORD = "only-for-tests"
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
  access_log off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate server.pem;
    ssl_certificate_key server.pem;
    location / {{
      {sign_in}
      proxy_pass http://127.0.0.1:{upstream};
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection "upgrade";
      proxy_set_header X-User $remote_user;
    }}
  }}
}}
"""


@contextmanager
def nginx(folder, port, upstream, users=()):
    """Yields its URL. With `users`, it asks for a password and names the user in the header X-User."""
    program = need(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    folder.mkdir()
    trustme.CA().issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    (folder / "users").write_text("".join(f"{user}:{{PLAIN}}{PASSWORD}\n" for user in users))
    sign_in = "auth_basic Company; auth_basic_user_file users;" if users else ""
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, upstream=upstream, sign_in=sign_in))
    with running([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]):
        until(lambda: _listens(port), 30)
        yield f"https://localhost:{port}"


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

"""Glewlwyd, a real OpenID provider from Debian's packages, on loopback."""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
from joserfc.jwk import RSAKey

from support.needs import need
from support.processes import answers, free_port, running, until

PASSWORD, CLIENT, SECRET, SCOPES = "only-for-tests", "secondchair", "only-for-this-test", ["openid", "email", "profile"]
SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
MODULES = {"user": "user", "client": "client", "user_auth_scheme": "scheme", "plugin": "plugin"}
CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="{url}"
login_url="login.html"
api_prefix="api"
log_mode="console"
static_files_path="{database.parent}/pages/"
static_files_mime_types=({{ extension=".html"; mime_type="text/html"; }})
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
hash_algorithm="SHA512"
database = {{ type = "sqlite3"; path = "{database}"; }};
"""


@contextmanager
def glewlwyd(folder, redirect_uri, users):
    """Yields its URL. `users` gives each name's e-mail address, which may be empty."""
    program, port = need(shutil.which("glewlwyd"), "Glewlwyd"), free_port()
    url, database = f"http://127.0.0.1:{port}", folder / "glewlwyd.db"
    with closing(sqlite3.connect(database)) as db:
        db.executescript(SCHEMA.read_text())
    (folder / "pages").mkdir()
    (folder / "pages/login.html").write_text("<p>Sign in</p>")
    paths = "".join(f'{kind}_module_path="/usr/lib/glewlwyd/{name}"\n' for kind, name in MODULES.items())
    (folder / "glewlwyd.conf").write_text(CONFIG.format(port=port, url=url, database=database) + paths)
    with running([program, f"--config-file={folder / 'glewlwyd.conf'}"]):
        until(lambda: answers(f"{url}/config"), 30)
        with httpx2.Client(base_url=f"{url}/api", trust_env=False) as admin:
            for path, body in _set_up(url, redirect_uri, users):
                answer = admin.post(path, json=body)
                assert answer.is_success, (path, answer.text)
        yield url


def _set_up(url, redirect_uri, users):
    key = RSAKey.generate_key()
    yield "/auth/", {"username": "admin", "password": "password"}  # as its schema sets them
    for scope in SCOPES[1:]:
        yield "/scope/", {"name": scope, "password_required": True, "scheme": {}}
    parameters = {
        "iss": f"{url}/api/oidc",
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "jwks-show": True,
        "subject-type": "public",
    }
    parameters |= {"key": key.as_pem(private=True).decode(), "cert": key.as_pem(private=False).decode()}
    parameters |= {f"{kind}-duration": 600 for kind in ("access-token", "refresh-token", "code")}
    parameters |= {f"auth-type-{kind}-enabled": True for kind in ("code", "id-token", "refresh")}
    parameters |= {"email-claim": "mandatory", "allowed-scope": SCOPES}
    yield "/mod/plugin/", {"module": "oidc", "name": "oidc", "parameters": parameters}
    client = {
        "client_id": CLIENT,
        "password": SECRET,
        "confidential": True,
        "redirect_uri": [redirect_uri],
        "scope": [],
    }
    yield "/client/", client | {"authorization_type": ["code"], "token_endpoint_auth_method": ["client_secret_basic"]}
    for name, email in users.items():
        yield "/user/", {"username": name, "password": PASSWORD, "scope": SCOPES} | ({"email": email} if email else {})


def sign_in(page, url, name):
    """Presses the dashboard's button, and gives the password through the provider's API, as its login page does."""
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{url}/login.html?*")
    (callback,) = parse_qs(urlsplit(page.url).query)["callback_url"]
    assert page.request.post(f"{url}/api/auth/", data={"username": name, "password": PASSWORD}).ok
    assert page.request.put(f"{url}/api/auth/grant/{CLIENT}", data={"scope": " ".join(SCOPES)}).ok
    page.goto(f"{callback}&g_continue")

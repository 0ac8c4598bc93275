"""A stand-in for an OpenID provider, on loopback. It signs in whoever its `claims` name, with no form."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", RSAKey.generate_key(auto_kid=True)
        self.claims, self.asked = {}, {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, place = self.server, urlsplit(self.path)
        if place.path == "/authorize":
            asked = provider.asked = dict(parse_qsl(place.query))
            self._send(302, {}, f"{asked['redirect_uri']}?{urlencode({'code': 'one', 'state': asked['state']})}")
        elif place.path == "/keys":
            self._send(200, KeySet([provider.key]).as_dict(private=False))
        else:
            ends = {"issuer": "", "authorization_endpoint": "/authorize", "token_endpoint": "/t", "jwks_uri": "/keys"}
            self._send(200, {name: provider.url + end for name, end in ends.items()})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        provider, now = self.server, int(time.time())
        claims = {"iss": provider.url, "sub": "1", "aud": provider.asked["client_id"], "iat": now, "exp": now + 600}
        claims |= {"nonce": provider.asked["nonce"]} | provider.claims
        token = jwt.encode({"alg": "RS256", "kid": provider.key.kid}, claims, provider.key)
        self._send(200, {"access_token": "any", "token_type": "Bearer", "id_token": token})

    def _send(self, status, payload, location=""):
        self.send_response(status)
        self.send_header(*(("Location", location) if location else ("Content-Type", "application/json")))
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    def log_message(self, *_):
        pass

"""Completes both OAuth flows with Authlib, and checks the tokens with joserfc.

Standard input holds the first line of `hwtutor services --json`.
"""

import json
import secrets
import sys
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import requests
from authlib.integrations.requests_client import OAuth2Session, OAuthError
from authlib.oauth2.rfc8414 import AuthorizationServerMetadata, get_well_known_url
from joserfc import jwt
from joserfc.jwk import KeySet


class Form(HTMLParser):
    """What a browser would submit from a page with one form."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.action = ""
        self.fields: dict[str, str] = {}
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "form":
            self.action = values["action"]
        elif tag == "input":
            self.fields[values["name"]] = values.get("value", "")


class Peer:
    def __init__(self, system: dict[str, Any]) -> None:
        self.system = system
        self.browser = requests.Session()
        self.browser.trust_env = False
        found = self.browser.get(get_well_known_url(system["issuer"], external=True))
        self.metadata = AuthorizationServerMetadata(found.json())
        self.metadata.validate()
        assert self.metadata["issuer"] == system["issuer"]
        self.keys = KeySet.import_key_set(self.browser.get(self.metadata["jwks_uri"]).json())

    def client(self, **options: str) -> OAuth2Session:
        client = OAuth2Session(self.system["client_id"], self.system["client_secret"], **options)
        client.trust_env = False
        return client

    def check_token(self, client: OAuth2Session, subject: str) -> None:
        claims = jwt.decode(client.token["access_token"], self.keys, ["ES256"]).claims
        jwt.JWTClaimsRegistry(
            iss={"essential": True, "value": self.system["issuer"]},
            sub={"essential": True, "value": subject},
            exp={"essential": True},
        ).validate(claims)
        reply = client.get(self.system["gateway"] + "/dashboard")
        assert reply.status_code == 200, reply.text

    def sign_in(self, url: str) -> str:
        form = Form(self.browser.get(url).text)
        for name in ("username", "password"):
            assert form.fields[name] == ""
            form.fields[name] = self.system[name]
        reply = self.browser.post(urljoin(url, form.action), form.fields, allow_redirects=False)
        assert reply.status_code == 303, reply.text
        return reply.headers["location"]

    def code_flow(self) -> None:
        client = self.client(redirect_uri=self.system["redirect_uri"], code_challenge_method="S256")
        verifier = secrets.token_urlsafe(48)
        # The state has to survive being written into the page and read back.
        url, state = client.create_authorization_url(
            self.metadata["authorization_endpoint"], state="\"'<&amp;> +%", code_verifier=verifier
        )

        def trade(callback: str, proof: str) -> str | None:
            try:
                client.fetch_token(
                    self.metadata["token_endpoint"],
                    authorization_response=callback,
                    state=state,
                    code_verifier=proof,
                )
            except OAuthError as refusal:
                return refusal.error
            return None

        assert trade(self.sign_in(url), secrets.token_urlsafe(48)) == "invalid_grant"
        callback = self.sign_in(url)
        assert trade(callback, verifier) is None
        self.check_token(client, self.system["username"])
        assert trade(callback, verifier) == "invalid_grant"

    def client_credentials(self, method: str) -> None:
        client = self.client(token_endpoint_auth_method=method)
        client.fetch_token(self.metadata["token_endpoint"], grant_type="client_credentials")
        self.check_token(client, self.system["client_id"])


if __name__ == "__main__":
    peer = Peer(json.loads(sys.stdin.readline()))
    peer.code_flow()
    peer.client_credentials("client_secret_basic")
    peer.client_credentials("client_secret_post")

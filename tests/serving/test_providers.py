"""Tokens in the shapes of the usual identity providers, against a JWKS endpoint on loopback."""

import json
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tendsto.errors import ForbiddenError, InputError, UnauthenticatedError, UnavailableError
from tendsto_engine import Settings
from tendsto_serving.tokens import Caller, Tokens
from tests.support.processes import run_here, wait_until

KEYS = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetches += 1
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.body.encode())

    def log_message(self, *_):
        pass


def public(name):
    """With no `alg`, as Entra's are."""
    return jwt.get_algorithm_by_name(name).to_jwk(KEYS[name].public_key(), as_dict=True)


def publish(provider, *names):
    provider.body = json.dumps({"keys": [public(it) | {"kid": it, "use": "sig"} for it in names]})


def signed(key="RS256", **claims):
    claims = {"sub": "ana", "aud": "tendsto", "exp": time.time() + 600} | claims
    given = {name: it for name, it in claims.items() if it is not None}
    return jwt.encode(given, KEYS[key], key, {"kid": key})


@pytest.fixture
def provider():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.fetches = 0
        publish(server, "RS256")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def settings(provider, tmp_path):
    return Settings(home=tmp_path, jwks_url=f"http://127.0.0.1:{provider.server_port}/keys")


ENTRA = {"jwt_role_claim": "roles", "jwt_subject_claim": "oid", "jwt_roles": "App.Sync=service"}
KEYCLOAK = {"jwt_role_claim": "realm_access.roles", "jwt_audience_claim": "azp"}
SUPABASE = {"jwt_role_claim": "app_metadata.role", "jwt_audience": "authenticated"}
COGNITO = {
    "jwt_role_claim": "cognito:groups",
    "jwt_audience_claim": "client_id",
    "jwt_audience": "web, phone",
}


@pytest.mark.parametrize(
    ("given", "claims", "caller"),
    [
        ({}, {}, Caller("user", "ana")),
        ({}, {"roles": ["service"]}, Caller("user", "ana")),  # Only the claim that is named counts.
        ({}, {"role": ["editor", 7], "aud": ["api", "tendsto"]}, Caller("editor", "ana")),
        (ENTRA, {"oid": "00aa", "roles": ["App.Sync"]}, Caller("service", "00aa")),
        (ENTRA, {"oid": "00aa", "roles": ["service"]}, Caller("user", "00aa")),
        (
            KEYCLOAK,
            {"aud": "account", "azp": "tendsto", "realm_access": {"roles": ["user", "reviewer"]}},
            Caller("reviewer", "ana", ("user",)),
        ),
        (SUPABASE, {"aud": "authenticated", "role": "authenticated"}, Caller("user", "ana")),
        (
            SUPABASE,
            {"aud": "authenticated", "role": "authenticated", "app_metadata": {"role": "editor"}},
            Caller("editor", "ana"),
        ),
        (
            COGNITO,
            {"aud": None, "client_id": "phone", "cognito:groups": ["editor"]},
            Caller("editor", "ana"),
        ),
        (
            {"jwt_role_claim": "https://example.org/roles"},
            {"https://example.org/roles": ["service"]},
            Caller("service", "ana"),
        ),
    ],
)
def test_the_claims_are_settings(settings, given, claims, caller):
    tokens = Tokens(replace(settings, jwt_key="k" * 32, **given))
    assert tokens.verify(signed(**claims)) == caller
    assert tokens.verify(tokens.issue(own := Caller("reviewer", "coach"), 60)) == own


@pytest.mark.parametrize(
    ("given", "claims", "cause"),
    [
        ({}, {"aud": "other"}, "aud is not"),
        ({}, {"aud": None}, "aud is not"),
        (COGNITO, {"client_id": "other", "aud": "web"}, "client_id is not"),
        ({}, {"sub": None}, "has no sub"),
        ({}, {"exp": None}, "not valid"),
        ({}, {"role": "anon"}, "role is not one of"),
        ({}, {"role": {"name": "service"}}, "role is not one of"),
        ({"jwt_issuer": "us"}, {"iss": "them"}, "another issuer"),
    ],
)
def test_a_refusal_names_the_claim(settings, given, claims, cause):
    with pytest.raises(UnauthenticatedError, match=cause):
        Tokens(replace(settings, **given)).verify(signed(**claims))


def test_several_roles_add_up_and_no_further():
    coach = Caller("reviewer", "ana", ("editor", "user"))
    coach.must_be("editor")
    coach.must_reach("ana")
    for refused in (
        lambda: coach.must_be("service"),
        lambda: coach.must_reach("bo"),
        lambda: Caller("reviewer", "ana", ("editor",)).must_reach("ana"),
    ):
        with pytest.raises(ForbiddenError):
            refused()


def test_a_providers_clock_may_be_ahead(settings):
    tokens, now = Tokens(settings), time.time()
    assert tokens.verify(signed(iat=now + 50, nbf=now + 50)).name == "ana"
    with pytest.raises(UnauthenticatedError, match="not valid yet"):
        tokens.verify(signed(iat=now + 500))
    with pytest.raises(UnauthenticatedError, match="expired"):
        tokens.verify(signed(exp=now - 1))


def test_a_new_key_is_taken_up_and_a_withdrawn_one_dropped(settings, provider):
    def accepted(key):
        try:
            return tokens.verify(signed(key))
        except UnauthenticatedError:
            return False

    tokens = Tokens(settings)
    assert accepted("RS256")
    assert not any(accepted("ES256") for _ in range(200))
    assert provider.fetches < 50
    publish(provider, "ES256")
    wait_until(lambda: accepted("ES256"), 10)
    assert not accepted("RS256")


def test_only_the_operators_keys_count(settings):
    claims = {"sub": "ana", "aud": "tendsto", "exp": time.time() + 600}
    for wrong in (
        jwt.encode(claims, public("RS256")["n"], "HS256", {"kid": "RS256"}),
        jwt.encode(claims, None, "none", {"kid": "RS256"}),
        Tokens(replace(settings, jwks_url=None)).issue(Caller("service", "app"), 600),
    ):
        with pytest.raises(UnauthenticatedError):
            Tokens(settings).verify(wrong)


def test_an_old_key_verifies_until_it_is_removed(settings):
    token = Tokens(replace(settings, jwt_key="a" * 32)).issue(Caller("user", "ana"), 60)
    assert Tokens(replace(settings, jwt_key="b" * 32, jwt_old_key="a" * 32)).verify(token)
    with pytest.raises(UnauthenticatedError):
        Tokens(replace(settings, jwt_key="b" * 32)).verify(token)


@pytest.mark.parametrize("body", ["<html>", '{"keys": []}'])
def test_a_broken_provider_is_not_the_callers_fault(settings, provider, body):
    provider.body = body
    with pytest.raises(UnavailableError):
        Tokens(settings).verify(signed())
    assert "! tokens" in run_here(settings, "status").stdout


@pytest.mark.parametrize(
    "given",
    [
        {"jwt_key": "short"},
        {"jwt_roles": "a=admin"},
        {"jwks_url": "keys"},
        {"jwt_leeway_seconds": "-1"},
    ],
)
def test_a_wrong_setting_is_named(settings, given):
    with pytest.raises(InputError, match=f"TENDSTO_{next(iter(given)).upper()}"):
        Tokens(replace(settings, **given))

"""Bearer tokens: issuing our own, and verifying those and an identity provider's."""

import secrets
import time
from contextlib import suppress
from typing import Any

import jwt
from filelock import FileLock

from tendsto.errors import InputError, UnauthenticatedError, UnavailableError
from tendsto.names import check_id
from tendsto_engine.settings import Settings
from tendsto_serving.claims import Caller, Claims, Role

__all__ = ["Caller", "Role", "Tokens"]

_MIN_KEY_BYTES = 32
_PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA"]
_TRUST_SECONDS = 300
_MAX_REMEMBERED = 20_000
_SECONDS_BETWEEN_FETCHES = 1  # For a key that we do not know, which may be new or made up.
_NO_KEYS = "the issuer's keys cannot be fetched"
_OWN = {"alg": "HS256", "kid": "tendsto"}


class Tokens:
    """Checks tokens against the operator's JWKS or key or, with neither, a key in the home."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._jwks = settings, None
        if url := settings.jwks_url:
            if not url.startswith(("http://", "https://")):
                raise InputError("TENDSTO_JWKS_URL: give an http(s):// address")
            self._jwks = jwt.PyJWKClient(url, timeout=5, cooldown_duration=_SECONDS_BETWEEN_FETCHES)
        self._key = settings.jwt_key or (None if self._jwks else _home_key(settings))
        for name, key in (("KEY", self._key), ("OLD_KEY", settings.jwt_old_key)):
            if key is not None and len(key.encode()) < _MIN_KEY_BYTES:
                raise InputError(
                    f"TENDSTO_JWT_{name}: a key has at least {_MIN_KEY_BYTES} random bytes"
                )
        self._providers = Claims.of_the_provider(settings)
        self._own = Claims(audiences=self._providers.audiences)
        self._trusted: dict[str, tuple[Caller, float]] = {}

    def issue(self, caller: Caller, seconds: float) -> str:
        if self._key is None:
            raise InputError("tokens come from the issuer behind TENDSTO_JWKS_URL, not from here")
        check_id(caller.name)
        claims = {"sub": caller.name, "role": caller.role, "aud": self._own.audiences[0]}
        issuer = {"iss": self._settings.jwt_issuer} if self._settings.jwt_issuer else {}
        expiry = {"exp": int(time.time() + seconds)}
        return jwt.encode(claims | issuer | expiry, self._key, headers=_OWN)

    @property
    def may_block(self) -> bool:
        """Whether `verify` may have to fetch keys."""
        return self._jwks is not None

    def check_provider(self) -> None:
        """Raise `UnavailableError` if there is a provider whose keys cannot be had."""
        try:
            if self._jwks:
                self._jwks.get_signing_keys()
        except (jwt.PyJWTError, OSError, ValueError):
            raise UnavailableError(_NO_KEYS) from None

    def recall(self, token: str) -> Caller | None:
        """The caller of a token that was verified in the last few minutes and has not expired."""
        caller, until = self._trusted.get(token, (None, 0.0))
        return caller if time.time() < until else None

    def verify(self, token: str) -> Caller:
        """The leeway is for an issuer whose clock is ahead. It makes no token last longer."""
        try:
            header = jwt.get_unverified_header(token)
            claims = self._decode(token, header)
            if float(claims["exp"]) <= time.time():
                raise jwt.ExpiredSignatureError
        except jwt.ExpiredSignatureError:
            raise UnauthenticatedError("the token has expired") from None
        except jwt.ImmatureSignatureError:
            raise UnauthenticatedError("the token is not valid yet") from None
        except jwt.InvalidIssuerError:
            raise UnauthenticatedError("the token is of another issuer") from None
        except jwt.PyJWTError:
            raise UnauthenticatedError("the token is not valid") from None
        caller = (self._own if _OWN.items() <= header.items() else self._providers).caller(claims)
        if len(self._trusted) >= _MAX_REMEMBERED:
            self._trusted.clear()
        self._trusted[token] = caller, min(float(claims["exp"]), time.time() + _TRUST_SECONDS)
        return caller

    def _decode(self, token: str, header: dict[str, Any]) -> dict[str, Any]:
        def decode(key: str | jwt.PyJWK, algorithms: list[str]) -> dict[str, Any]:
            return jwt.decode(
                token,
                key,
                algorithms,
                issuer=self._settings.jwt_issuer,
                leeway=self._settings.jwt_leeway_seconds,
                options={"require": ["exp"], "verify_aud": False},  # `Claims` does.
            )

        # Each kind of key has its own algorithms, so a public key is never taken for a secret.
        if self._jwks and header.get("alg") != "HS256":
            try:
                public = self._jwks.get_signing_key(header.get("kid", ""))
            except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, OSError, ValueError):
                raise UnavailableError(_NO_KEYS) from None
            return decode(public, _PUBLIC_KEY_ALGORITHMS)
        for key in filter(None, (self._key, self._settings.jwt_old_key)):
            with suppress(jwt.InvalidSignatureError):
                return decode(key, ["HS256"])
        raise jwt.InvalidSignatureError


def _home_key(settings: Settings) -> str:
    file = settings.private_home() / "jwt.key"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists() or not file.stat().st_size:
            file.touch(0o600)
            file.write_text(secrets.token_urlsafe(48))
        return file.read_text()

"""Bearer tokens: who is calling, and whose data they may reach."""

import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal, get_args

import jwt
from filelock import FileLock

from tendsto.errors import ForbiddenError, InputError, UnauthenticatedError, UnavailableError
from tendsto.names import check_id
from tendsto_engine.settings import Settings

Role = Literal["user", "service", "reviewer", "editor"]
ROLES: tuple[Role, ...] = get_args(Role)

_MIN_KEY_BYTES = 32
_PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA"]
_TRUST_SECONDS = 300
_MAX_REMEMBERED = 20_000


@dataclass(frozen=True, slots=True)
class Caller:
    """`name` is the token's subject: for the role `user`, the person's id."""

    role: Role
    name: str

    def must_be(self, *roles: Role) -> None:
        if self.role not in roles:
            raise ForbiddenError(f"this needs a token with the role {' or '.join(roles)}")

    def must_reach(self, user_id: str) -> None:
        if self.role != "service" and (self.role, self.name) != ("user", user_id):
            raise ForbiddenError("user_id: this token does not reach that person")


class Tokens:
    """Checks tokens against the operator's JWKS or key or, with neither, a key in the home."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._jwks = jwt.PyJWKClient(settings.jwks_url, timeout=5) if settings.jwks_url else None
        self._key = settings.jwt_key or (None if self._jwks else _home_key(settings))
        if self._key is not None and len(self._key.encode()) < _MIN_KEY_BYTES:
            raise InputError(f"TENDSTO_JWT_KEY: a key has at least {_MIN_KEY_BYTES} random bytes")
        self._trusted: dict[str, tuple[Caller, float]] = {}

    def issue(self, caller: Caller, seconds: float) -> str:
        if self._key is None:
            raise InputError("tokens come from the issuer behind TENDSTO_JWKS_URL, not from here")
        check_id(caller.name)
        claims = {"sub": caller.name, "role": caller.role, "aud": self._settings.jwt_audience}
        issuer = {"iss": self._settings.jwt_issuer} if self._settings.jwt_issuer else {}
        return jwt.encode(claims | issuer | {"exp": int(time.time() + seconds)}, self._key, "HS256")

    @property
    def may_block(self) -> bool:
        """Whether `verify` may have to fetch keys."""
        return self._jwks is not None

    def recall(self, token: str) -> Caller | None:
        """The caller of a token that was verified in the last few minutes and has not expired."""
        caller, until = self._trusted.get(token, (None, 0.0))
        return caller if time.time() < until else None

    def verify(self, token: str) -> Caller:
        try:
            claims = self._decode(token)
        except jwt.PyJWKClientConnectionError:
            raise UnavailableError("the issuer's keys cannot be fetched") from None
        except jwt.ExpiredSignatureError:
            raise UnauthenticatedError("the token has expired") from None
        except jwt.PyJWTError:
            raise UnauthenticatedError("the token is not valid") from None
        if (role := claims.get("role", "user")) not in ROLES:
            raise UnauthenticatedError(f"the token's role is not one of {', '.join(ROLES)}")
        try:
            check_id(claims["sub"])
        except InputError as error:
            raise UnauthenticatedError(f"the token's subject is no id: {error}") from None
        if len(self._trusted) >= _MAX_REMEMBERED:
            self._trusted.clear()
        caller = Caller(role, claims["sub"])
        self._trusted[token] = caller, min(float(claims["exp"]), time.time() + _TRUST_SECONDS)
        return caller

    def _decode(self, token: str) -> dict[str, Any]:
        # Each kind of key has its own algorithms, so a public key is never taken for a secret.
        key: str | jwt.PyJWK
        if self._key and (not self._jwks or jwt.get_unverified_header(token).get("alg") == "HS256"):
            key, algorithms = self._key, ["HS256"]
        elif self._jwks:
            key, algorithms = self._jwks.get_signing_key_from_jwt(token), _PUBLIC_KEY_ALGORITHMS
        return jwt.decode(
            token,
            key,
            algorithms,
            audience=self._settings.jwt_audience,
            issuer=self._settings.jwt_issuer,
            options={"require": ["exp", "aud", "sub"]},
        )


def _home_key(settings: Settings) -> str:
    file = settings.private_home() / "jwt.key"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists() or not file.stat().st_size:
            file.touch(0o600)
            file.write_text(secrets.token_urlsafe(48))
        return file.read_text()

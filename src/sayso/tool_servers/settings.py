"""A `[tools.NAME]` table of `sayso.toml`."""

import re
from datetime import timedelta
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from sayso.core.outside import ToolServer
from sayso.kit import Frozen
from sayso.kit.urls import web_address

NAME = re.compile(r"(?=.{1,32}\Z)[A-Za-z][A-Za-z0-9]*(?:[_-][A-Za-z0-9]+)*")
"""A model calls NAME__TOOL, so a name has no double underscore in it, and none at its end."""

_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")


class ServerSettings(Frozen):
    command: tuple[str, ...] | None = None
    url: SecretStr | None = None
    env: dict[str, SecretStr] = {}
    headers: dict[str, SecretStr] = {}
    users: tuple[str, ...]
    read_only: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    errors_are_refusals: bool = False
    timeout_seconds: float = Field(60, gt=0, le=600)

    @field_validator("command")
    @classmethod
    def _check_command(cls, command: tuple[str, ...]) -> tuple[str, ...]:
        if not (command and command[0]) or any("\0" in word for word in command):
            raise ValueError('it takes a program and then its arguments, as in ["npx", "some-server"]')
        return command

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr) -> SecretStr:
        address = url.get_secret_value()
        web_address(address)  # its result is not used, since a last slash matters here
        if " " in address or not address.isprintable():
            raise ValueError("must have no space or control character in it")
        return url

    @field_validator("env")
    @classmethod
    def _check_env(cls, env: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in env.items():
            if not name or "=" in name or "\0" in name + value.get_secret_value():
                raise ValueError('each is written NAME = "value", with no = in the name and no null character')
        return env

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, secret in headers.items():
            value = secret.get_secret_value()
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError('each is written Name = "value", in ASCII and on one line')
        return headers

    @field_validator("users")
    @classmethod
    def _check_users(cls, users: tuple[str, ...]) -> tuple[str, ...]:
        if not (users and all(users)):
            raise ValueError('name who may use it, or write ["*"] for everyone')
        return users

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it takes either command or url" + (", not both" if self.url else ""))
        if self.env and self.url:
            raise ValueError("env is for a command, and a url takes headers")
        if self.headers and self.command:
            raise ValueError("headers are for a url, and a command takes env")
        if both := sorted(set(self.read_only) & set(self.free)):
            raise ValueError(f"{both[0]!r} is in both read_only and free, which is for writes")
        return self

    @property
    def address(self) -> str:
        """Return the URL, which may hold a key, or "" for a command."""
        return self.url.get_secret_value() if self.url else ""

    @property
    def is_linkable(self) -> bool:
        """Say whether users may sign in to it, which they may not if it has one credential for them all."""
        parts = urlsplit(self.address)
        return bool(self.url) and not (self.headers or parts.query or parts.username)

    def described(self, name: str, identity: str) -> ToolServer:
        return ToolServer(
            name=name,
            identity=identity,
            users=self.users,
            read_only=self.read_only,
            free=self.free,
            errors_are_refusals=self.errors_are_refusals,
            timeout=timedelta(seconds=self.timeout_seconds),
            is_linkable=self.is_linkable,
        )

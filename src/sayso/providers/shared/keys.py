"""An account whose API key shows whether it is for tests."""

from typing import Any, ClassVar, Self

from pydantic import SecretStr, model_validator

from sayso.kit import Account, Mode


class KeyedAccount(Account):
    """Its mode defaults to its key's, and may not contradict it."""

    _test_prefix: ClassVar[str]
    api_key: SecretStr

    @classmethod
    def _mode_of(cls, key: str) -> Mode:
        """Take a key of any unknown form for a live one, since the other mistake would spend real money as a test."""
        return Mode.TEST if key.startswith(cls._test_prefix) else Mode.LIVE

    @model_validator(mode="before")
    @classmethod
    def _in_its_keys_mode(cls, table: Any) -> Any:
        key = table.get("api_key") if isinstance(table, dict) else None
        return {"mode": cls._mode_of(key), **table} if isinstance(key, str) else table

    @model_validator(mode="after")
    def _agrees_with_its_key(self) -> Self:
        keys = self._mode_of(self.api_key.get_secret_value())
        if (self.mode is Mode.LIVE) != (keys is Mode.LIVE):
            raise ValueError(
                f"mode is {self.mode}, but the key is a {keys} one: a test key starts with {self._test_prefix}"
            )
        return self

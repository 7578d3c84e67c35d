"""A host's connection: what a user has allowed one assistant, which signed in by OAuth."""

from urllib.parse import urlsplit

from pydantic import AwareDatetime

from sayso.kit import Frozen


class HostRequest(Frozen):
    """What a host asks to be allowed."""

    client: str
    """A hash of its client id."""
    name: str
    """What it calls itself, which nobody has checked."""
    redirect: str
    resource: str
    """The address that its tokens are for, which OAuth calls their audience."""
    challenge: str

    @property
    def site(self) -> str:
        """Return the name of the machine that the user is sent back to."""
        return urlsplit(self.redirect).hostname or ""

    @property
    def is_on_this_device(self) -> bool:
        return self.site in ("localhost", "127.0.0.1", "::1")


class HostConnection(Frozen):
    id: str
    request: HostRequest
    allowed_at: AwareDatetime
    renewed_at: AwareDatetime | None = None
    """When the host last got tokens. It is None until the host has spent its code."""
    hashes: tuple[str, ...] = ()
    """Those of the code or tokens that are current."""

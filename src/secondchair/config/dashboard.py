"""[dashboard]: who may see it and who may sign, once it is reachable from other machines."""

import ipaddress
from fnmatch import fnmatchcase
from typing import Self

from pydantic import field_validator, model_validator

from secondchair.config.section import Name, Names, Section


class DashboardSettings(Section):
    address: Name = "127.0.0.1"
    hosts: Names = ()
    """The names that browsers reach it by."""
    login: bool = False
    user_header: Name | None = None
    proxies: Names = ("127.0.0.1",)
    """The only addresses from which `user_header` is believed."""
    approvers: Names = ()
    viewers: Names = ()

    @property
    def has_sign_in(self) -> bool:
        return self.login or self.user_header is not None

    def trusts(self, peer: str) -> bool:
        return any(ipaddress.ip_address(peer) in ipaddress.ip_network(proxy, strict=False) for proxy in self.proxies)

    def may_approve(self, user: str) -> bool:
        return user.casefold() in {name.casefold() for name in self.approvers}

    def may_view(self, user: str) -> bool:
        return self.may_approve(user) or any(fnmatchcase(user.casefold(), p.casefold()) for p in self.viewers)

    @field_validator("proxies")
    @classmethod
    def _are_networks(cls, proxies: tuple[str, ...]) -> tuple[str, ...]:
        for proxy in proxies:
            ipaddress.ip_network(proxy, strict=False)
        return proxies

    @model_validator(mode="after")
    def _sign_in_is_whole(self) -> Self:
        if self.has_sign_in != bool(self.approvers):
            raise ValueError("sign-in (login = true, or a proxy's user_header) and a list of approvers go together.")
        return self

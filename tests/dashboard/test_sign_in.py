"""Who may see the dashboard, and who may sign."""

import pytest
from playwright.sync_api import expect

from support import glewlwyd, nginx
from support.browsing import button, dashboard, sees, settled, sign, visit
from support.openid import Provider
from support.processes import free_port
from support.rollout import ready

PEOPLE = 'approvers = ["lead@example.com"]\nviewers = ["*@example.com"]\n'
PROXY, LOGIN = f'[dashboard]\nuser_header = "X-User"\n{PEOPLE}', f"[dashboard]\nlogin = true\n{PEOPLE}"
AUTH = """
[auth]
redirect_uri = "{home}/oauth2callback"
cookie_secret = "only-for-this-test-only-for-this-test"
client_id = "{client}"
client_secret = "{secret}"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""


def with_provider(desk, home, provider):
    (desk.folder / ".streamlit").mkdir()
    text = AUTH.format(home=home, provider=provider, client=glewlwyd.CLIENT, secret=glewlwyd.SECRET)
    (desk.folder / ".streamlit/secrets.toml").write_text(text)


def signers(project):
    return {grant.approved_by for grant in project.permit().slices}


@pytest.mark.parametrize(
    ("arguments", "settings"), [(["--address", "0.0.0.0"], ""), ([], '[dashboard]\nhosts = ["a.example"]')]
)
def test_beyond_loopback_it_refuses_to_start_without_sign_in(desk, arguments, settings):
    done = desk.configure(rest=settings).run("dashboard", *arguments, timeout=60)
    assert done.returncode == 2 and "approvers" in done.stderr


@pytest.mark.slow
def test_behind_nginx_with_tls_its_identity_decides_who_sees_and_who_signs(desk, browser):
    project, port = ready(desk.configure(rest=PROXY)), free_port()
    users = ["lead@example.com", "clerk@example.com", "someone@elsewhere.example"]
    with (
        nginx.nginx(desk.folder / "nginx", free_port(), port, users) as home,
        dashboard(desk, browser, port=port, others=[home]) as direct,
    ):
        lead, clerk, outsider = (
            direct.another(
                "rollout",
                home=home,
                ignore_https_errors=True,
                http_credentials={"username": user, "password": nginx.PASSWORD},
                extra_http_headers={"X-User": "lead@example.com"},  # which the proxy must replace
            )
            for user in users
        )
        sees(direct, "Open this page through your company's sign-in address.")
        sees(outsider, "someone@elsewhere.example is not listed")
        sees(clerk, "You are not on the list of approvers.")
        sign(lead)
        assert signers(project) == {"lead@example.com"}

        desk.edit("[tickets]", "[tickets")
        for page in (direct, outsider):
            visit(page, "rollout")
            assert page.locator("h1").inner_text() == "Sign in to Secondchair"
            assert "secondchair.toml" not in page.content() and not page.get_by_role("link", name="Rollout").count()
        visit(clerk, "rollout")
        button(clerk, "Revoke everything").click()
        sees(clerk, "Nothing is live.", "is not valid TOML")
        assert project.permit_log()[-1]["by"] == "clerk@example.com"

        for change in ('proxies = ["127.0.0.9"]\nuser_header = "X-User"', "login = true"):
            desk.configure(rest=PROXY.replace('user_header = "X-User"', change))
            visit(lead, "rollout")
            expect(lead.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.mark.slow
def test_a_real_openid_provider_signs_people_in_through_tls(desk, browser):
    project, port, outer = ready(desk.configure(rest=LOGIN)), free_port(), free_port()
    users = {"lead": "lead@example.com", "nameless": ""}
    with (
        nginx.nginx(desk.folder / "nginx", outer, port) as home,
        glewlwyd.glewlwyd(desk.folder, f"{home}/oauth2callback", users) as provider,
    ):
        with_provider(desk, home, f"{provider}/api/oidc")
        with dashboard(desk, browser, port=port, others=[home, provider]) as direct:
            pages = {name: direct.another("", home=home, ignore_https_errors=True) for name in users}
            for name, page in pages.items():
                glewlwyd.sign_in(page, provider, name)
                settled(page)
            sees(pages["nameless"], "your provider sent no e-mail address", "Sign out")
            visit(pages["lead"], "rollout")
            sign(pages["lead"])
    assert signers(project) == {"lead@example.com"}


@pytest.mark.slow
def test_an_address_that_the_provider_has_not_verified_sees_nothing(desk, browser):
    port = free_port()
    with Provider() as provider:
        with_provider(desk.configure(rest=LOGIN), f"http://127.0.0.1:{port}", provider.url)
        provider.claims = {"email": "lead@example.com", "email_verified": False}
        with dashboard(desk, browser, port=port, others=[provider.url]) as page:
            button(page, "Sign in").click()
            sees(page, "has not verified your e-mail address")

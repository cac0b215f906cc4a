"""Logging in, one's own account, and the administrator's list of accounts."""

import re
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from app.errors import NotFoundError, UserError
from app.services.admin import accounts
from app.storage.server_tables import Role, User
from app.web.forms import Posted, Typed
from app.web.guard import COOKIE, is_secure
from app.web.pages import Lab, page, redirect
from app.web.versions import seen_in

router = APIRouter()


def _me(request: Request) -> User:
    user: User | None = request.state.user
    if user is None:
        raise NotFoundError("This Explant has no accounts, since it serves only this computer.")
    return user


Me = Annotated[User, Depends(_me)]


def _with_session(request: Request, lab: Lab, session: str, then: str) -> Response:
    # Only a path of our own, or a crafted link could send a fresh login on to another site.
    response = redirect(then if re.fullmatch(r"/(?![/\\])[!-~]*", then) else "/")
    lifetime = accounts.LIFETIMES["session"]
    secure = is_secure(lab.installation.origin) or request.url.scheme == "https"
    response.set_cookie(
        COOKIE, session, (lifetime and int(lifetime.total_seconds())) or None, secure=secure, httponly=True
    )
    return response


def _private(request: Request, template: str, typed: Typed | None, **context: Any) -> Response:
    response = page(request, template, typed, **context)
    response.headers["Cache-Control"] = "no-store"
    return response


@router.get("/login")
def login_form(request: Request, lab: Lab, link: str = "", then: str = "/") -> Response:
    return _login_form(request, lab, None, link, then)


def _login_form(request: Request, lab: Lab, typed: Typed | None, link: str, then: str) -> Response:
    owner = accounts.link_owner(lab, link) if link else None
    return _private(request, "login.html", typed, link=link, owner=owner, then=then, any_account=accounts.exist(lab))


@router.post("/login")
def log_in(request: Request, lab: Lab, typed: Posted) -> Response:
    link, name, password = typed.text("link"), typed.text("name"), typed.shown("password")
    with typed.catching("password"):
        if link and password != typed.shown("again"):
            raise UserError("The two passwords differ.", "Type the same one twice.")
        session = accounts.use_link(lab, link, name, password) if link else accounts.log_in(lab, name, password)
        return _with_session(request, lab, session, typed.text("then"))
    return _login_form(request, lab, typed, link, typed.text("then"))


@router.post("/account/logout")
def log_out(request: Request, lab: Lab) -> Response:
    accounts.log_out(lab, request.cookies.get(COOKIE, ""))
    response = redirect("/login")
    response.delete_cookie(COOKIE)
    return response


@router.get("/account")
def account(request: Request, lab: Lab, me: Me) -> Response:
    return _private(request, "account.html", None, tokens=accounts.tokens(lab, me))


@router.post("/account/password")
def change_password(request: Request, lab: Lab, me: Me, typed: Posted) -> Response:
    with typed.catching("password"):
        if typed.shown("password") != typed.shown("again"):
            raise UserError("The two new passwords differ.", "Type the same one twice.")
        session = accounts.change_password(lab, me, typed.shown("old"), typed.shown("password"))
        return _with_session(request, lab, session, "/account?changed=1")
    return _private(request, "account.html", typed, tokens=accounts.tokens(lab, me))


@router.post("/account/tokens")
def new_token(request: Request, lab: Lab, me: Me, typed: Posted) -> Response:
    token = accounts.new_token(lab, me, typed.text("label") or "Unnamed")
    return _private(request, "account.html", None, tokens=accounts.tokens(lab, me), token=token)


@router.post("/account/tokens/{token_id}/revoke")
def revoke_token(lab: Lab, me: Me, token_id: int) -> Response:
    accounts.revoke_token(lab, me, token_id)
    return redirect("/account")


@router.get("/users", dependencies=[Depends(_me)])
def users(request: Request, lab: Lab) -> Response:
    return _users(request, lab, None)


def _users(request: Request, lab: Lab, typed: Typed | None, secret: str = "", name: str = "") -> Response:
    origin = lab.installation.origin or str(request.base_url).rstrip("/")
    link = secret and f"{origin}/login?link={secret}"
    users = [(user, accounts.account_fields(user.role, user.disabled)) for user in accounts.users(lab)]
    return _private(request, "users.html", typed, users=users, roles=get_args(Role), link=link, name=name)


@router.post("/users", dependencies=[Depends(_me)])
def add_or_reset(request: Request, lab: Lab, typed: Posted) -> Response:
    with typed.catching("name"):
        if name := typed.text("reset"):
            return _users(request, lab, None, accounts.reset(lab, name), name)
        secret = accounts.invite(lab, typed.text("name"), typed.choice("role", get_args(Role)))
        return _users(request, lab, None, secret, typed.text("name"))
    return _users(request, lab, typed)


@router.post("/users/{user_id}", dependencies=[Depends(_me)])
def change_user(request: Request, lab: Lab, user_id: int, typed: Posted) -> Response:
    with typed.catching():
        role = typed.choice(f"role-{user_id}", get_args(Role))
        accounts.change(lab, user_id, role, f"disabled-{user_id}" in typed, seen_in(typed))
        return redirect("/users")
    return _users(request, lab, typed)

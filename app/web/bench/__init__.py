"""The shelf, recipes and packs."""

from fastapi import APIRouter

from app.web.bench import recipes, setup, shelf

router = APIRouter()
for part in (recipes, setup, shelf):
    router.include_router(part.router)

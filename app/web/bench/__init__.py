"""Recipes, the shelf, packs, reports and exports."""

from fastapi import APIRouter

from app.web.bench import files, recipes, setup, shelf

router = APIRouter()
for part in (recipes, setup, shelf, files):
    router.include_router(part.router)

"""Stocks, recipes and packs."""

from fastapi import APIRouter

from app.web.recipes import recipes, setup, stocks

router = APIRouter()
for part in (recipes, setup, stocks):
    router.include_router(part.router)

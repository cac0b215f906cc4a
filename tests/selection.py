"""Which tests run: the usual set, `--quick`, or `--both-databases`."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="no browser, Postgres, server process or slow test")
    parser.addoption("--both-databases", action="store_true", help="repeat every page test on Postgres, as CI does")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        kept = first_case_of_page_tests([item for item in items if not is_costly(item)])
    elif config.getoption("both_databases") or config.getoption("keyword"):
        return
    else:
        kept = [item for item in items if not repeats_a_page_test(item)]
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept


def first_case_of_page_tests(items):
    """Each case of a page test sets up an installation, so only one is kept. Other tests keep all their cases."""
    kept = {}
    for item in items:
        kept.setdefault(item.function if "client" in item.fixturenames else item, item)
    return list(kept.values())


def needs_postgres(item: pytest.Item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return "postgres" in item.fixturenames or any(isinstance(p, str) and p.endswith("postgres") for p in parameters)


def is_in(folder, item):
    return item.nodeid.startswith(f"tests/{folder}/")


def repeats_a_page_test(item):
    """Whether it only repeats on Postgres a page test that doesn't turn on the database."""
    return is_in("web", item) and needs_postgres(item) and not item.get_closest_marker("both_databases")


def is_costly(item):
    has_processes = is_in("processes", item) or {"browser", "server"} & set(item.fixturenames)
    return bool(has_processes or needs_postgres(item) or item.get_closest_marker("slow"))

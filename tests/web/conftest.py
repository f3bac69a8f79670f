from tests.support.chromium import browser, network, new_page, open_site  # noqa: F401

"""Steps that the browser tests share."""

import csv


def visit(page, client, path=""):
    page.goto(f"{client.base_url}{path}")


def settled(page):
    """Just after a decision, a page takes no click or key."""
    page.wait_for_function("() => !document.getAnimations().some(a => a.animationName)")


def click(page, name, role="button", within=None):
    with page.expect_navigation():
        (within or page).get_by_role(role, name=name).first.click()


def downloaded(page, name):
    """The file's name, and its rows."""
    with page.expect_download() as download:
        page.get_by_role("link", name=name).first.click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    filename = download.value.suggested_filename
    return filename, list(csv.DictReader(lines, delimiter="\t" if ".tsv" in filename else ","))

"""The console in a browser, as a member of staff works it."""

from playwright.sync_api import expect

from tests.widget.tabs import overflows, violations

MARKUP = '<img src=x onerror="alert(1)"> & <b>bold</b>'
PHONE = {"width": 320, "height": 640}


class Console:
    def __init__(self, page, url, key):
        self.page, self.url, self.key = page, url, key

    def open(self, view):
        self.page.goto(f"{self.url}/staff")
        self.fill({"Staff key": self.key})
        self.press("Sign in")
        expect(self.page.get_by_role("heading", level=1)).to_have_text("Status")
        if view != "Status":  # or a second request for it would still be under way
            self.go(view)
        return self.page

    def go(self, view):
        self.page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(view)

    def press(self, name):
        self.page.locator(f'button[aria-label="{name}"], button:text-is("{name}")').last.click()

    def fill(self, values):
        for label, value in values.items():
            self.page.get_by_label(label).first.fill(value)

    def says(self, text):
        expect(self.page.locator("#notice")).to_contain_text(text)

    def complains(self, text):
        expect(self.page.get_by_role("alert").last).to_contain_text(text)

    def audit(self):
        assert violations(self.page) == []
        assert not overflows(self.page)
